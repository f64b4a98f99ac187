-- A table's folder below parquet/.
CREATE OR REPLACE MACRO icadb_folder(table_name, fit) AS
CASE WHEN fit = 'main' THEN table_name ELSE 'fits/' || fit || '/' || table_name END;

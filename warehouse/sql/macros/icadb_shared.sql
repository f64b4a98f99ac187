-- The rows of a stored table that all fits share.
CREATE OR REPLACE MACRO icadb_shared(table_name) AS TABLE
SELECT * FROM icadb_table(table_name, 'main');

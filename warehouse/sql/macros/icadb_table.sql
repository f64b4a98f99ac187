-- The rows of a stored table's current files, with each row's file name.
CREATE OR REPLACE MACRO icadb_table(table_name) AS TABLE
SELECT *
-- Hive partitioning would read a folder such as lang=en in the warehouse's own path as a column.
FROM read_parquet(icadb_path('parquet/' || table_name || '/*.parquet'), filename = true, hive_partitioning = false)
WHERE list_contains(icadb_files(table_name), parse_filename(filename));

-- The rows of a stored table's current files in one fit, with each row's file name.
CREATE OR REPLACE MACRO icadb_table(table_name, fit) AS TABLE
SELECT *
FROM read_parquet(
    icadb_path('parquet/' || icadb_folder(table_name, fit) || '/*.parquet'),
    -- Hive partitioning would read a folder such as lang=en in the warehouse's own path as a column.
    filename = true, hive_partitioning = false, union_by_name = icadb_may_gain_columns(table_name)
)
WHERE list_contains(icadb_files(table_name, fit), parse_filename(filename));

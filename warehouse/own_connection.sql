-- On icadb's own connection Python has checked the files, and gives each table's in a variable.
CREATE MACRO icadb_files(table_name, fit) AS
coalesce(
    getvariable('icadb_checked_files')[icadb_folder(table_name, fit)],
    error('There is no fit called ' || fit || '. The view `fits` lists them.')
);

CREATE MACRO icadb_table(table_name, fit) AS TABLE
SELECT *
FROM read_parquet(
    icadb_files(table_name, fit),
    filename = true, hive_partitioning = false, union_by_name = icadb_may_gain_columns(table_name)
);

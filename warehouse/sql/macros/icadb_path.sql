-- A glob below the warehouse folder. DuckDB has no setting for a database's own folder, but
-- temp_directory defaults to "<database file>.tmp", which follows the file when it is moved.
CREATE OR REPLACE MACRO icadb_path(pattern) AS
regexp_replace(
    CASE
        WHEN getvariable('icadb_dir') IS NOT NULL THEN getvariable('icadb_dir') || '/'
        WHEN ends_with(current_setting('temp_directory'), 'icadb.duckdb.tmp')
            THEN left(current_setting('temp_directory'), -length('icadb.duckdb.tmp'))
        ELSE error('Cannot find the warehouse folder. Name it: SET VARIABLE icadb_dir = ''/path/to/folder'';')
    END,
    '([\[*?])', '[\1]', 'g'
) || pattern;

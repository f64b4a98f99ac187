-- A glob below the warehouse folder. DuckDB has no setting for a database's own folder, but
-- temp_directory defaults to the file's path with .tmp at its end (or before its first ?).
CREATE OR REPLACE MACRO icadb_path(pattern) AS
regexp_replace(
    coalesce(
        getvariable('icadb_dir') || '/',
        CASE
            WHEN regexp_matches(current_setting('temp_directory'), 'icadb\.duckdb(\.tmp)?$')
                THEN regexp_replace(replace(current_setting('temp_directory'), '.tmp?', '?'), 'icadb\.duckdb(\.tmp)?$', '')
            ELSE error('Cannot find the warehouse folder. Name it: SET VARIABLE icadb_dir = ''/path/to/folder'';')
        END
    ),
    '([\[*?])', '[\1]', 'g'
) || pattern;

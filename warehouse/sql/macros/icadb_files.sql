-- The names of a table's current files. Fails if one is missing or the folder is another warehouse's.
CREATE OR REPLACE MACRO icadb_files(table_name, fit) AS (
    WITH manifest AS (
        SELECT
            any_value(content ->> '$.id') AS id,
            any_value(content ->> '$.current.parts[*].files[*].path') AS paths
        FROM read_text(icadb_path('icadb.json'))
    ),
    names AS (
        SELECT
            id,
            [parse_filename(path) FOR path IN paths IF starts_with(path, icadb_folder(table_name, fit) || '/')] AS listed,
            (
                SELECT list(parse_filename(file))
                FROM glob(icadb_path('parquet/' || icadb_folder(table_name, fit) || '/*.parquet'))
            ) AS present
        FROM manifest
    )
    SELECT
        CASE
            WHEN id IS DISTINCT FROM '{warehouse_id}'
                THEN error('These views belong to another folder. Name it: SET VARIABLE icadb_dir = ''/path/to/folder'';')
            WHEN (SELECT count(*) FROM duckdb_schemas() WHERE schema_name = 'icadb_{warehouse_id}') > 1
                THEN error('Two copies of one warehouse are attached, and their views cannot tell the folders apart. Detach one.')
            WHEN NOT list_has_all(present, listed)
                THEN error('parquet/' || icadb_folder(table_name, fit) || '/' || [name FOR name IN listed IF name NOT IN present][1] || ' is missing.')
            ELSE listed
        END
    FROM names
);

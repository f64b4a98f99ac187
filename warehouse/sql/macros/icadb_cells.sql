-- The stored scores with nothing joined.
CREATE OR REPLACE MACRO icadb_cells(fit) AS TABLE
SELECT
    -- Taken from the file name, a filter on the layer skips the other layers' files unopened.
    TRY_CAST(regexp_extract(filename, 'fit-(\d+)-\d+\.parquet$', 1) AS SMALLINT) AS layer,
    axis,
    word_id,
    value
FROM icadb_table('scores', fit);

-- What was ingested, and how.
CREATE OR REPLACE VIEW provenance AS
WITH stored AS (
    SELECT content -> '$.current.provenance' AS entries FROM read_text(icadb_path('icadb.json'))
    WHERE icadb_files('words', 'main') IS NOT NULL
),
listed AS (
    SELECT entries, unnest(json_keys(entries)) AS key FROM stored
)
SELECT
    key,  -- model, revision, corpus, corpus_digest, precision, versions and so on
    entries ->> key AS value  -- Text; JSON where it is a list or a mapping
FROM listed;

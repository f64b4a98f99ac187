-- The manifest's current parts.
CREATE OR REPLACE MACRO icadb_parts() AS TABLE
SELECT
    part ->> 'kind' AS kind,
    coalesce(part ->> 'fit', 'main') AS of_fit,
    (part ->> 'index')::INTEGER AS layer,
    part -> 'settings' AS settings,
    list_sum((part ->> '$.files[*].size')::BIGINT[]) AS bytes
FROM (SELECT unnest(content -> '$.current.parts[*]') AS part FROM read_text(icadb_path('icadb.json')));

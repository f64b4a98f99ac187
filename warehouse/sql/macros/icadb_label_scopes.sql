-- For each layer, what a label's direction is valid for: these vectors, whitened over these words.
-- Within one scope, scores have variance 1, which lets a product of vectors stand for a correlation.
CREATE OR REPLACE MACRO icadb_label_scopes(fit) AS TABLE
SELECT
    layer,
    (SELECT value FROM provenance WHERE key = 'vectors_id')
        || coalesce(settings ->> '$.source.axes', array_to_string((settings -> 'langs')::VARCHAR[], '+'), '') AS vectors_id
FROM icadb_parts()
WHERE kind = 'fit' AND of_fit = fit;

-- Your own labels on this fit. After a refit each follows the axis whose scores correlate 0.8 or more with its own.
CREATE OR REPLACE MACRO labels(fit) AS TABLE
WITH written AS (
    SELECT *
    FROM read_parquet(icadb_path('parquet/' || icadb_folder('labels', fit) || '/labels.parquet'), hive_partitioning = false)
),
products AS (
    -- Scores are white on the words that were fitted, so this is the labelled axis's covariance with a current one.
    SELECT label_id, layer, axis, list_dot_product(written.unmixing, vectors.mixing) AS covariance
    FROM written
    JOIN axis_vectors(fit) AS vectors USING (layer)
    WHERE vectors_id = (SELECT value FROM provenance WHERE key = 'vectors_id')
),
close AS (
    -- After a refit on other languages, the labelled axis's variance may be well above 1.
    SELECT label_id, layer, axis, sqrt(sum(covariance ** 2) OVER (PARTITION BY label_id))::FLOAT AS deviation,
        CASE WHEN deviation > 1.01 THEN covariance / deviation ELSE covariance END AS correlation
    FROM products
),
placed AS (
    SELECT * FROM close
    WHERE correlation >= 0.8
    QUALIFY label_id = max(label_id) OVER (PARTITION BY layer, axis)
)
SELECT
    layer,  -- The model's layer
    placed.axis,  -- NULL while no axis of the current fit matches
    label,  -- Your name for the axis
    note,  -- Your note
    placed.correlation,  -- Of this axis with the one that you labelled
    top_words,  -- The top words of the axis that you labelled
    label_id  -- Rises with each label written
FROM written
LEFT JOIN placed USING (label_id, layer);

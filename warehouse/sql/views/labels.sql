-- Your own labels on this fit. After a refit each follows the axis whose scores correlate 0.8 or more with its own.
CREATE OR REPLACE MACRO labels(fit) AS TABLE
WITH written AS (
    SELECT *
    FROM read_parquet(icadb_path('parquet/' || icadb_folder('labels', fit) || '/labels.parquet'), hive_partitioning = false)
),
close AS (
    SELECT label_id, layer, axis, list_dot_product(written.unmixing, vectors.mixing) AS correlation
    FROM written
    JOIN icadb_label_scopes(fit) USING (layer, vectors_id)
    JOIN axis_vectors(fit) AS vectors USING (layer)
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

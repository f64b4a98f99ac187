-- One row per axis. "Top" means its 100 highest occurrences; docs/measures.md defines the measures.
CREATE OR REPLACE MACRO axes(fit) AS TABLE
WITH joined AS (
    -- What icadb validate found rests on more starts than the fit's own grade.
    SELECT measured.*, coalesce(checks.stability, graded.stability) AS stability, heldout_skew, heldout_match,
        summaries.* EXCLUDE (layer, axis, filename)
    FROM icadb_table('axes', fit) AS measured
    LEFT JOIN icadb_table('axis_stability', fit) AS graded USING (layer, axis)
    LEFT JOIN icadb_table('axis_checks', fit) AS checks USING (layer, axis)
    LEFT JOIN icadb_table('axis_summaries', fit) AS summaries USING (layer, axis)
)
SELECT
    layer,  -- The model's layer
    axis,  -- From 1, by falling skewness on the words that were fitted
    {measures}
FROM joined;

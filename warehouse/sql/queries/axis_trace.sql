-- An axis through the layers: every axis of its lineage.
CREATE OR REPLACE MACRO axis_trace(at_layer, on_axis) AS TABLE
WITH members AS (
    SELECT * FROM lineages QUALIFY bool_or(layer = at_layer AND axis = on_axis) OVER (PARTITION BY lineage)
)
SELECT
    layer, axis, members.correlation, stability, skew, form_share, translation_score, kind, name, label,
    spelling_share, aligned_score
FROM members
JOIN axes USING (layer, axis)
LEFT JOIN labels USING (layer, axis)
ORDER BY layer;

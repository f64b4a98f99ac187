-- The paper's heatmap: heatmap_words on each leading axis. A score that was not kept is NULL.
CREATE OR REPLACE MACRO heatmap(at_layer, n_axes := 5, n_words := 5) AS TABLE
WITH chosen AS MATERIALIZED (
    SELECT * FROM heatmap_words(at_layer, n_axes := n_axes, n_words := n_words)
),
cells AS (
    SELECT axis, word_id, value
    FROM icadb_cells()
    WHERE layer = at_layer AND axis <= n_axes AND word_id IN (SELECT word_id FROM chosen)
)
SELECT layer, place, word_axis, word, lang, word_id, axis, value, (value - min) / (max - min) AS scaled
FROM chosen
CROSS JOIN (SELECT layer, axis, min, max FROM axes WHERE layer = at_layer AND axis <= n_axes)
LEFT JOIN cells USING (axis, word_id)
ORDER BY place, axis;

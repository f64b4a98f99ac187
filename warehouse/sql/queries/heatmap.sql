-- The paper's heatmap: heatmap_words on each of their axes. A score that was not kept is NULL.
CREATE OR REPLACE MACRO heatmap(at_layer, n_axes := 5, n_words := 5, on_axes := NULL) AS TABLE
WITH chosen AS MATERIALIZED (
    SELECT * FROM heatmap_words(at_layer, n_axes := n_axes, n_words := n_words, on_axes := on_axes)
),
shown AS (
    SELECT layer, axis, min, max, stability
    FROM axes
    WHERE layer = at_layer AND coalesce(axis IN on_axes::INTEGER[], axis <= n_axes)
),
cells AS (
    SELECT axis, word_id, value
    FROM icadb_cells(icadb_fit())
    WHERE layer = at_layer
        AND axis <= coalesce(list_max(on_axes::INTEGER[]), n_axes)  -- a constant bound skips row groups unread
        AND (on_axes IS NULL OR axis IN (SELECT unnest(on_axes::INTEGER[])))
        AND word_id IN (SELECT word_id FROM chosen)
)
SELECT layer, place, word_axis, word, lang, word_id, axis, value, (value - min) / (max - min) AS scaled, stability
FROM chosen
CROSS JOIN shown
LEFT JOIN cells USING (axis, word_id)
ORDER BY place, axis;

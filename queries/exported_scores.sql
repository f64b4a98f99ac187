-- The scores that an export keeps: each axis's top words, and the cells of every heatmap that a kind or stability picks.
WITH choices AS (
    FROM (SELECT DISTINCT layer, unnest([kind, NULL]) AS chosen_kind FROM axes) AS kinds,
        (VALUES (true), (false)) AS styles(is_typical),
        (VALUES ($stable::DOUBLE), (NULL)) AS floors(least)
),
shown AS MATERIALIZED (
    SELECT DISTINCT choices.layer, axis
    FROM choices,
        heatmap_axes(choices.layer, typical := is_typical, of_kind := chosen_kind, min_stability := least)
    UNION
    SELECT layer, axis FROM axes WHERE axis <= 10
),
their_words AS MATERIALIZED (
    SELECT DISTINCT layer, word_id FROM top_words SEMI JOIN shown USING (layer, axis) WHERE rank <= 15
)
SELECT layer, axis, word_id, value
FROM icadb_cells(icadb_fit())
SEMI JOIN their_words USING (layer, word_id)
SEMI JOIN shown USING (layer, axis)
UNION
SELECT layer, axis, word_id, value FROM top_words
ORDER BY ALL;

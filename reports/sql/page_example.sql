-- The axis that shows a newcomer what an axis is: stable, and of meaning, if the layer has one.
WITH chosen AS (
    SELECT layer, axis
    FROM axes
    WHERE layer = $layer
    ORDER BY coalesce(stability < $least, false), kind <> 'meaning', kind <> 'form', floor(n_langs) DESC, axis
    LIMIT 1
)
SELECT layer, axis, list(word ORDER BY rank)[:5] AS words
FROM top_words
JOIN chosen USING (layer, axis)
GROUP BY ALL

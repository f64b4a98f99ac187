WITH candidates AS (
    -- A word that leads several of the axes is listed under the one where it ranks best.
    SELECT axis AS word_axis, rank, top_words.word, top_words.lang, word_id
    FROM top_words
    JOIN words USING (word_id)
    WHERE layer = $layer AND axis IN ($axes)
    QUALIFY row_number() OVER (PARTITION BY spelling_id ORDER BY rank, axis) = 1
),
chosen AS (
    SELECT * FROM candidates QUALIFY row_number() OVER (PARTITION BY word_axis ORDER BY rank) <= $n_words
),
cells AS (
    SELECT axis, word_id, value, scaled
    FROM stored_scores
    WHERE layer = $layer AND axis IN ($axes) AND word_id IN (SELECT word_id FROM chosen)
)
SELECT $layer AS layer, dense_rank() OVER (ORDER BY word_axis, rank) AS place, word, lang, axis, value, scaled
FROM chosen
CROSS JOIN (SELECT unnest([$axes]) AS axis)
LEFT JOIN cells USING (axis, word_id)
ORDER BY place, axis

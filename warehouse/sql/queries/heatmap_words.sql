-- Step 5 of the paper: the top words of a layer's leading axes, or of those listed in on_axes, with no word twice.
CREATE OR REPLACE MACRO heatmap_words(at_layer, n_axes := 5, n_words := 5, on_axes := NULL) AS TABLE
WITH RECURSIVE candidates AS MATERIALIZED (
    SELECT
        axis,
        row_number() OVER (ORDER BY axis) AS turn,
        list({'word_id': word_id, 'spelling_id': spelling_id} ORDER BY rank) AS ranked
    FROM top_words
    JOIN words USING (word_id)
    WHERE layer = at_layer AND if(on_axes IS NULL, axis <= n_axes, axis IN on_axes::INTEGER[])
    GROUP BY axis
),
chosen AS (
    SELECT 0 AS turn, 0 AS axis, []::INTEGER[] AS word_ids, []::INTEGER[] AS taken
    UNION ALL
    SELECT turn, axis, [word.word_id FOR word IN fresh], taken || [word.spelling_id FOR word IN fresh]
    FROM (
        SELECT
            candidates.turn,
            candidates.axis,
            taken,
            [word FOR word IN ranked IF word.spelling_id NOT IN taken][:n_words] AS fresh
        FROM chosen
        JOIN candidates ON candidates.turn = chosen.turn + 1
    )
),
listed AS (
    SELECT axis, unnest(word_ids) AS word_id, generate_subscripts(word_ids, 1) AS rank FROM chosen
)
SELECT row_number() OVER (ORDER BY axis, rank) AS place, axis AS word_axis, word, lang, word_id
FROM listed
JOIN words USING (word_id)
ORDER BY place;

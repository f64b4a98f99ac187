-- Step 5 of the paper: the top words of a layer's leading axes, or of those listed in on_axes, with no word twice.
CREATE OR REPLACE MACRO heatmap_words(at_layer, n_axes := 5, n_words := 5, on_axes := NULL) AS TABLE
WITH RECURSIVE candidates AS MATERIALIZED (
    SELECT
        axis,
        row_number() OVER (ORDER BY axis) AS turn,
        list({'word': word, 'lang': lang, 'word_id': word_id, 'spelling_id': spelling_id} ORDER BY rank) AS ranked
    FROM icadb_table('top_words', icadb_fit())
    JOIN words USING (word_id)
    WHERE layer = at_layer AND coalesce(axis IN on_axes::INTEGER[], axis <= n_axes)
    GROUP BY axis
),
chosen AS (
    SELECT 0 AS turn, axis, ranked[:0] AS fresh, []::INTEGER[] AS taken FROM candidates WHERE candidates.turn = 1
    UNION ALL
    SELECT turn, axis, fresh, taken || [word.spelling_id FOR word IN fresh]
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
    SELECT axis, unnest(fresh, recursive := true), generate_subscripts(fresh, 1) AS rank FROM chosen
)
SELECT row_number() OVER (ORDER BY axis, rank) AS place, axis AS word_axis, word, lang, word_id
FROM listed
ORDER BY place;

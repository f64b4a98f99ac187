-- At each layer, the n axes on which a word's occurrences score highest on average.
CREATE OR REPLACE MACRO word_axes(of_word, in_lang := NULL, n := 3) AS TABLE
WITH means AS (
    SELECT layer, axis, avg(value) AS mean_value, max(value) AS max_value, count(*) AS occurrences
    FROM icadb_cells(icadb_fit())
    WHERE word_id IN (SELECT word_id FROM word_occurrences(of_word, in_lang := in_lang)) AND icadb_all_scores_kept(icadb_fit())
    GROUP BY layer, axis
),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY layer ORDER BY mean_value DESC, axis) AS rank FROM means
)
SELECT layer, axis, mean_value, max_value, occurrences, kind, name, label, stability
FROM ranked
JOIN axes USING (layer, axis)
LEFT JOIN labels USING (layer, axis)
WHERE rank <= n
ORDER BY layer, rank;

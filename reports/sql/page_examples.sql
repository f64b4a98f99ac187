-- The occurrences that an axis's view shows. Quantile 1 marks its top words; a high priority is dropped first.
WITH shown AS (
    SELECT layer, axis, 1.0::DOUBLE AS quantile, value, word_id, rank AS priority
    FROM top_words
    WHERE rank <= $most
    UNION ALL
    SELECT
        layer, axis, quantile, value, word_id,
        if(row_number() OVER (PARTITION BY layer, axis, quantile ORDER BY value DESC, word_id) = 1, 2, $most)
    FROM axis_examples
)
SELECT layer, axis, quantile, word, lang, value, priority, sentence_id, char_start
FROM shown
JOIN words USING (word_id)
ORDER BY layer, axis, quantile DESC, priority

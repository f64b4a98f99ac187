SELECT quantile, word, axis_examples.lang, value, text AS sentence
FROM axis_examples
JOIN sentences USING (sentence_id)
WHERE layer = $layer AND axis = $axis
ORDER BY value DESC

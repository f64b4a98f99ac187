-- An axis's highest distinct words (up to 30), each with the sentence of its highest occurrence.
CREATE OR REPLACE MACRO axis_top(at_layer, on_axis, n := 20) AS TABLE
SELECT rank, word, top_words.lang, value, scaled, text AS sentence
FROM top_words
JOIN sentences USING (sentence_id)
WHERE layer = at_layer AND axis = on_axis AND rank <= n
ORDER BY rank;

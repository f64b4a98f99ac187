-- Each axis's top n words in one string.
CREATE OR REPLACE MACRO axis_word_lists(n := 10) AS TABLE
SELECT layer, axis, string_agg(word, ' ' ORDER BY rank) AS words
FROM top_words
WHERE rank <= n
GROUP BY layer, axis
ORDER BY layer, axis;

SELECT layer, axis, word, lang, value
FROM top_words
ORDER BY layer, axis, rank

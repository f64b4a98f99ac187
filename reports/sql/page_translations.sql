SELECT layer, axis, word, lang, other_word, other_lang, count
FROM axis_translations
ORDER BY layer, axis, rank

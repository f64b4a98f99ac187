-- With many languages each gets fewer words, so that the page does not grow with their number.
SELECT layer, axis, word, lang, value
FROM language_top_words
QUALIFY row_number() OVER (PARTITION BY layer, axis ORDER BY rank, value DESC, lang) <= $most
ORDER BY layer, axis, value DESC, lang, rank

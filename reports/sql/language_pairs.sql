SELECT lang, other_lang, score, n_links
FROM language_pairs
WHERE layer = $layers
ORDER BY ALL

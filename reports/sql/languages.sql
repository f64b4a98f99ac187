SELECT layer, lang, avg(score) AS score
FROM language_pairs
WHERE layer IN ($layers)
GROUP BY ALL
ORDER BY ALL

-- The axis that shows a newcomer what an axis is: if there is one, stable and led by real words of several languages.
SELECT layer, axis, list(word ORDER BY rank) AS words
FROM top_words
JOIN axes USING (layer, axis)
WHERE layer = $layer AND rank <= 5
GROUP BY layer, axis, stability, kind
ORDER BY
    coalesce(stability < $least, false),
    kind <> 'meaning',
    kind = 'outlier',
    NOT bool_and(regexp_matches(word, '\pL\pM*\pL')),
    count(DISTINCT lang) DESC,
    axis
LIMIT 1

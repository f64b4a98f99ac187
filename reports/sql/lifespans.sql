SELECT first_layer, last_layer, count(DISTINCT lineage) AS lineages
FROM lineages
WHERE first_layer IN ($layers) AND last_layer IN ($layers)
GROUP BY ALL
ORDER BY ALL

SELECT layers.* EXCLUDE (mean), n_stable
FROM layers
JOIN (
    SELECT layer, if(count(stability) > 0, count(*) FILTER (stability >= $least), NULL) AS n_stable FROM axes GROUP BY layer
) USING (layer)
ORDER BY layer

SELECT layer, kind, count(*) AS axes, count(*) / sum(count(*)) OVER (PARTITION BY layer) AS share
FROM axes
WHERE layer IN ($layers)
GROUP BY layer, kind
ORDER BY layer, kind

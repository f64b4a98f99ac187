SELECT
    layer,
    quantile_cont(skew, 0.05) AS p5,
    quantile_cont(skew, 0.25) AS p25,
    median(skew) AS median,
    quantile_cont(skew, 0.75) AS p75,
    quantile_cont(skew, 0.95) AS p95,
    max(skew) AS highest
FROM axes
WHERE layer IN ($layers)
GROUP BY layer
ORDER BY layer

WITH losses AS (
    UNPIVOT (SELECT layer, effect AS "Axis ablated", effect_control AS "Control" FROM axes WHERE layer IN ($layers))
    ON COLUMNS(* EXCLUDE layer) INTO NAME series VALUE loss
),
means AS (
    SELECT layer, series, avg(loss) AS mean, 1.96 * stddev(loss) / sqrt(count(*)) AS margin FROM losses GROUP BY ALL
)
SELECT layer, series, mean, mean - margin AS low, mean + margin AS high
FROM means
ORDER BY series, layer

SELECT
    layer,
    next_layer,
    CASE
        WHEN abs(correlation) >= 0.9 THEN '0.9–1.0'
        WHEN abs(correlation) >= 0.7 THEN '0.7–0.9'
        WHEN abs(correlation) >= 0.5 THEN '0.5–0.7'
        ELSE '0.0–0.5'
    END AS strength,
    count(*) AS links
FROM axis_links
WHERE layer IN ($layers) AND next_layer IN ($layers)
GROUP BY ALL
ORDER BY ALL

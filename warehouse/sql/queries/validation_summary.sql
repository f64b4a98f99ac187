-- Per validated layer: mean stability, the share of axes above 0.9, and the share that keep half their skewness.
CREATE OR REPLACE MACRO validation_summary() AS TABLE
SELECT
    layer,
    avg(stability) AS mean_stability,
    avg((stability >= 0.9)::INTEGER) AS share_stable,
    avg(coalesce(heldout_skew >= skew / 2, false)::INTEGER) AS share_surviving
FROM axes
WHERE layer IN (SELECT layer FROM icadb_table('axis_checks', icadb_fit()))
GROUP BY layer
ORDER BY layer;

-- A row an axis, with its link to the next fitted layer.
SELECT * EXCLUDE (related_order, lineage, correlation), lineages.correlation IS NOT NULL AS continues
FROM axis_table()
JOIN (SELECT layer, axis, correlation FROM lineages) AS lineages USING (layer, axis)
LEFT JOIN (SELECT layer, axis, next_layer, next_axis, correlation AS next_correlation FROM axis_links) USING (layer, axis)
ORDER BY layer, axis

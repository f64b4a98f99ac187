-- A row an axis, with its link to the next fitted layer.
SELECT * EXCLUDE (related_order)
FROM axis_table()
LEFT JOIN (SELECT layer, axis, next_layer, next_axis, correlation AS next_correlation FROM axis_links) USING (layer, axis)
ORDER BY layer, axis

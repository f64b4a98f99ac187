SELECT layer, axis, direction, token AS word, '' AS lang
FROM axis_outputs
ORDER BY layer, axis, direction, rank

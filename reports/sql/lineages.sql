-- Every lineage stops at the last fitted layer, which is not an end.
SELECT layer, born, continued, if(layer = (SELECT max(layer) FROM layers), 0, ended) AS ended
FROM lineage_flow()
WHERE layer IN ($layers)
ORDER BY layer

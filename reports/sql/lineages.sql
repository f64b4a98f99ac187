SELECT
    layer,
    born,
    continued,
    if(layer = (SELECT max(layer) FROM layers), 0, ended) AS ended  -- none is known to end at the last layer
FROM lineage_flow()
WHERE layer IN ($layers)
ORDER BY layer

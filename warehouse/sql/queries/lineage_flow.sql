-- Per layer: how many axes are born there, continue from the layer before, and end there.
CREATE OR REPLACE MACRO lineage_flow() AS TABLE
SELECT
    layer,
    count(*) FILTER (layer = first_layer) AS born,
    count(*) FILTER (layer > first_layer) AS continued,
    count(*) FILTER (layer = last_layer) AS ended
FROM lineages
GROUP BY layer
ORDER BY layer;

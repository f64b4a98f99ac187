-- Each axis's lineage: a chain of axis_links with |correlation| of at least 0.5.
CREATE OR REPLACE MACRO lineages(fit) AS TABLE
WITH RECURSIVE strong AS MATERIALIZED (
    SELECT * FROM axis_links(fit) WHERE abs(correlation) >= 0.5
),
chain AS (
    SELECT layer, axis, layer AS first_layer, axis AS first_axis, NULL::FLOAT AS correlation
    FROM icadb_table('axes', fit)
    ANTI JOIN (SELECT next_layer AS layer, next_axis AS axis FROM strong) USING (layer, axis)
    UNION ALL
    SELECT strong.next_layer, strong.next_axis, first_layer, first_axis, strong.correlation
    FROM chain
    JOIN strong USING (layer, axis)
)
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    first_layer || ':' || first_axis AS lineage,  -- Named for its first axis, as layer:axis
    first_layer,  -- Where the lineage is born
    max(layer) OVER (PARTITION BY first_layer, first_axis) AS last_layer,  -- Where it ends
    correlation  -- With the lineage's axis in the layer before; NULL at its birth
FROM chain;

-- Each axis's five most dependent axes in the same layer.
CREATE OR REPLACE MACRO axis_neighbours(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    rank,  -- From 1, by falling dependence
    neighbour,  -- The other axis
    dependence  -- E[s_i^2 s_j^2], which is 1 for independent axes
FROM icadb_table('axis_neighbours', fit);

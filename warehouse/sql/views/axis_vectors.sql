-- Each axis in the model's own space: score = (embedding - layers.mean) . unmixing.
CREATE OR REPLACE MACRO axis_vectors(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    unmixing,  -- Its row of the unmixing matrix
    mixing  -- Its column of the mixing matrix: what one unit of score adds to an embedding
FROM icadb_table('axis_vectors', fit);

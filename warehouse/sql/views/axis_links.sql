-- The one-to-one matching between the axes of neighbouring fitted layers with the largest total |r|.
CREATE OR REPLACE MACRO axis_links(fit) AS TABLE
SELECT
    layer,  -- The lower layer
    axis,  -- Its axis
    next_layer,  -- The next fitted layer
    next_axis,  -- The matched axis there
    correlation  -- Pearson's r of their scores over all words
FROM icadb_table('axis_links', fit);

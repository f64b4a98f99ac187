-- How alike the word vectors of every two fitted layers are, on a sample of up to 16,384 words.
CREATE OR REPLACE MACRO layer_similarity(fit) AS TABLE
SELECT
    layer,  -- One layer
    other_layer,  -- The other; both orders are listed
    cka,  -- Linear centred kernel alignment
    svcca  -- Mean canonical correlation of the directions that hold 99% of each layer's variance
FROM icadb_table('layer_similarity', fit);

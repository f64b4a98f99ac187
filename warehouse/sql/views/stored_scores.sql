-- The scores on disk: all of a layer's, or only each axis's tails where layers.scores_kept says so.
CREATE OR REPLACE MACRO stored_scores(fit) AS TABLE
SELECT
    words.word,  -- As written
    words.lang,  -- BCP 47 tag
    sentences.text AS sentence,  -- The sentence that holds the word
    cells.layer,  -- The model's layer
    cells.axis,  -- From 1, by falling skewness
    cells.value,  -- The ICA score: mean 0 and variance 1 over the words that were fitted, stored as float16
    ranges.skew,  -- The axis's skewness
    (cells.value - ranges.min) / (ranges.max - ranges.min) AS scaled,  -- The value, min-max scaled per axis
    cells.word_id,  -- Joins words
    words.sentence_id  -- Joins sentences
FROM icadb_cells(fit) AS cells
-- Every row has its match. Inner joins let the planner put a whole axis, with its sentences, in a hash table.
LEFT JOIN words USING (word_id)
LEFT JOIN sentences USING (sentence_id)
LEFT JOIN icadb_table('axes', fit) AS ranges USING (layer, axis);

-- The scores on disk: all of a layer's, or only each axis's tails where layers.scores_kept says so.
CREATE OR REPLACE VIEW stored_scores AS
SELECT
    words.word,  -- As written
    words.lang,  -- BCP 47 tag
    sentences.text AS sentence,  -- The sentence that holds the word
    cells.layer,  -- The model's layer
    cells.axis,  -- From 1, by falling skewness
    cells.value,  -- The ICA score: mean 0 and variance 1 on each axis, stored as float16
    ranges.skew,  -- The axis's skewness
    (cells.value - ranges.min) / (ranges.max - ranges.min) AS scaled,  -- The value, min-max scaled per axis
    cells.word_id,  -- Joins words
    words.sentence_id  -- Joins sentences
FROM icadb_cells() AS cells
JOIN icadb_table('axes') AS ranges USING (layer, axis)
-- Every cell has its word. As an inner join, the shell's planner would hash an axis's scores with all their sentences.
LEFT JOIN (words JOIN sentences USING (sentence_id)) USING (word_id);

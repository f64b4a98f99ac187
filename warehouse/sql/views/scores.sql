-- Every word on every axis of every fitted layer.
CREATE OR REPLACE MACRO scores(fit) AS TABLE
SELECT
    word,  -- As written
    lang,  -- BCP 47 tag
    sentence,  -- The sentence that holds the word
    layer,  -- The model's layer
    axis,  -- From 1, by falling skewness
    value,  -- The ICA score: mean 0 and variance 1 over the words that were fitted, stored as float16
    skew,  -- The axis's skewness
    scaled,  -- The value, min-max scaled per axis
    word_id,  -- Joins words
    sentence_id  -- Joins sentences
FROM stored_scores(fit)
WHERE icadb_all_scores_kept(fit);

-- Every word on every axis of every fitted layer.
CREATE OR REPLACE VIEW scores AS
SELECT
    word,  -- As written
    lang,  -- BCP 47 tag
    sentence,  -- The sentence that holds the word
    layer,  -- The model's layer
    axis,  -- From 1, by falling skewness
    value,  -- The ICA score: mean 0 and variance 1 on each axis, stored as float16
    skew,  -- The axis's skewness
    scaled,  -- The value, min-max scaled per axis
    word_id,  -- Joins words
    sentence_id  -- Joins sentences
FROM stored_scores
WHERE (
    SELECT CASE
        WHEN list_contains(any_value(content ->> '$.current.parts[*].settings.scores'), 'tails')
            THEN error('This needs every score, and some layers keep only their tails. Query stored_scores, or refit with `icadb ica --scores all --overwrite`.')
        ELSE true
    END
    FROM read_text(icadb_path('icadb.json'))
);

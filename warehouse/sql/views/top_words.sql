-- Each axis's 30 highest distinct words (case-folded), each at its highest occurrence.
CREATE OR REPLACE MACRO top_words(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    rank,  -- From 1, by falling value
    word,  -- As written in that occurrence
    lang,  -- Its language
    value,  -- Its score
    (value - ranges.min) / (ranges.max - ranges.min) AS scaled,  -- The value, min-max scaled per axis
    word_id,  -- Joins words
    sentence_id  -- Joins sentences
FROM icadb_table('top_words', fit)
JOIN words USING (word_id)
JOIN icadb_table('axes', fit) AS ranges USING (layer, axis);

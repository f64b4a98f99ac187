-- Occurrences from below each axis's top, found in a random sample of up to 4,096 words.
CREATE OR REPLACE MACRO axis_examples(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    quantile,  -- 0.999, 0.99, 0.9, 0.5 or 0.01 of the sample; two occurrences each
    word,  -- As written
    lang,  -- BCP 47 tag
    value,  -- Its score
    word_id,  -- Joins words
    sentence_id  -- Joins sentences
FROM icadb_table('axis_examples', fit)
JOIN words USING (word_id);

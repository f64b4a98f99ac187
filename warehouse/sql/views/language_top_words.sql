-- Up to five distinct words per language from each axis's top 1%. A language absent there has no rows.
CREATE OR REPLACE MACRO language_top_words(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    lang,  -- BCP 47 tag
    rank,  -- From 1 within the language
    word,  -- As written in its highest occurrence
    value,  -- Its score
    word_id,  -- Joins words
    sentence_id  -- Joins sentences
FROM icadb_table('language_top_words', fit)
JOIN words USING (word_id);

-- Each axis's ten commonest pairs of a top word and a linked, differently spelled word in the axis's highest 1%.
CREATE OR REPLACE MACRO axis_translations(fit) AS TABLE
SELECT
    pairs.layer,  -- The model's layer
    pairs.axis,  -- Joins axes
    pairs.rank,  -- From 1, by falling count
    ours.lang,  -- The top word's language
    ours.word,  -- The top word, as written in the pair's highest occurrence
    theirs.lang AS other_lang,  -- The linked word's language
    theirs.word AS other_word,  -- The linked word
    pairs.count,  -- How often this pair occurs
    pairs.word_id,  -- Joins words
    pairs.other_word_id  -- Joins words
FROM icadb_table('axis_translations', fit) AS pairs
JOIN words AS ours ON ours.word_id = pairs.word_id
JOIN words AS theirs ON theirs.word_id = pairs.other_word_id;

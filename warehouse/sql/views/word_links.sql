-- Words that translate one another, in both directions. `icadb ica` finds them in a parallel corpus.
CREATE OR REPLACE VIEW word_links AS
WITH links AS (
    SELECT word_id, other_word_id FROM icadb_shared('word_links')
    UNION ALL
    SELECT other_word_id, word_id FROM icadb_shared('word_links')
)
SELECT
    links.word_id,  -- Joins words
    links.other_word_id,  -- Joins words
    sentences.line,  -- The line of both sentences
    ours.lang,  -- The word's language
    theirs.lang AS other_lang,  -- The other word's language
    ours.word,  -- As written
    theirs.word AS other_word  -- As written
FROM links
JOIN words AS ours ON ours.word_id = links.word_id
JOIN words AS theirs ON theirs.word_id = links.other_word_id
JOIN sentences ON sentences.sentence_id = ours.sentence_id;

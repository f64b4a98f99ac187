-- Every non-empty sentence of the corpus.
CREATE OR REPLACE VIEW sentences AS
SELECT
    sentence_id,  -- From 0, by language and then line
    lang,  -- BCP 47 tag
    line,  -- From 1; equal for translations of one another
    text  -- The sentence
FROM icadb_shared('sentences');

-- Each word's vector at each ingested layer.
CREATE OR REPLACE VIEW embeddings AS
SELECT
    layer,  -- 0 is the embedding layer
    word_id,  -- Joins words
    embedding  -- The mean of the word's token vectors, as float32
FROM icadb_shared('embeddings')
-- Below 0, an untrained control keeps the trained vectors that link its words.
WHERE layer >= 0;

-- Every occurrence of a word that has a vector.
CREATE OR REPLACE VIEW words AS
SELECT
    word_id,  -- From 0, in order of spelling, so that one word's scores lie together
    sentence_id,  -- Joins sentences
    lang,  -- BCP 47 tag
    position,  -- From 1 within the sentence; a dropped word leaves a gap
    word,  -- As written: text[char_start:char_end] in Python
    spelling_id,  -- Equal for words that are equal after case folding and NFC
    char_start,  -- First character, from 0, in code points
    char_end,  -- One past the last character
    n_tokens,  -- How many tokens were averaged
    shares_token,  -- Whether one of those tokens also counts for another word
    upos,  -- Part of speech, from CoNLL-U; otherwise NULL
    lemma,  -- From CoNLL-U; otherwise NULL
    feats  -- CoNLL-U's features, such as Case=Nom|Number=Plur; otherwise NULL
FROM icadb_shared('words');

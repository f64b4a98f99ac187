-- For each two languages: how often a top word's translation is high on the same axis, above chance.
CREATE OR REPLACE MACRO language_pairs(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    lang,  -- BCP 47 tag
    other_lang,  -- Another language; each pair is listed both ways, with one score
    score,  -- aligned_score over all axes together, from the links between these two languages alone
    n_links  -- How many links of top words it rests on; a pair with under 20 has no row
FROM icadb_table('language_pairs', fit);

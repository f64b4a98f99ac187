-- How far a layer's axes are shared by each two languages, in both directions. A pair with under 20 links has no row.
CREATE OR REPLACE MACRO language_pairs(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    lang,  -- BCP 47 tag
    other_lang,  -- Another language
    score,  -- aligned_score over all axes together, from the links between these two languages alone
    n_links  -- How many links of top words it rests on
FROM icadb_table('language_pairs', fit);

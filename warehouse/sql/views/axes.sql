-- One row per axis. "Top" means its 100 highest occurrences; docs/method.md defines the measures.
CREATE OR REPLACE VIEW axes AS
SELECT
    layer,  -- The model's layer
    axis,  -- From 1, by falling skewness
    kind,  -- form, meaning, language, position, narrow or mixed
    name,  -- A short automatic name
    skew,  -- E[s^3], never negative
    kurtosis,  -- Excess kurtosis, E[s^4] - 3
    min,  -- Lowest score
    max,  -- Highest score
    form_share,  -- Largest share of the top that holds one character trigram
    n_langs,  -- Effective number of languages in the top
    translation_score,  -- How often a top word's translation is also high, above chance; NULL unless parallel
    language_variance,  -- Share of the variance that language explains; NULL with one language
    position_variance,  -- Share of the variance that position in the sentence explains
    n_sentences,  -- Effective number of sentences in the top; translations count as one
    pos_purity,  -- Largest share of the top with one part of speech; NULL without tags
    intruder_ratio,  -- Distance from random words to the top five words, over the distance among those
    top_trigram,  -- The trigram of form_share; < and > mark word edges
    top_lang,  -- The commonest language in the top
    top_upos,  -- The part of speech of pos_purity
    checks.stability,  -- Mean matched |r| with fits from other seeds; NULL before icadb validate
    checks.heldout_skew,  -- Skewness of its match on sentences unseen by that fit; NULL before icadb validate
    checks.heldout_match,  -- |r| with that match; NULL before icadb validate
    related_order,  -- From 1: an order of the layer's axes that puts dependent ones side by side
    histogram  -- Word counts in 40 equal bins from min to max
FROM icadb_table('axes')
LEFT JOIN icadb_table('axis_checks') AS checks USING (layer, axis);

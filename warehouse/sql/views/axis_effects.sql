-- What the model's output loses when an axis is ablated, in nats of log-probability. Filled by icadb ablate.
CREATE OR REPLACE MACRO axis_effects(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    lang,  -- The text's language; NULL in the row that pools the languages in which the axis fires
    n,  -- How many words were tried, each in another sentence
    score,  -- Their mean score on the axis
    effect,  -- The mean loss of the reference translation, the masked word or the next words
    effect_low,  -- The lower end of its 95% interval; NULL for one word
    effect_high,  -- The upper end
    effect_control,  -- The mean loss when the states move as far in a random direction
    side_effect,  -- The mean loss in sentences where the axis is quiet; NULL where none is
    to_lang  -- The language that a translation model was asked for
FROM icadb_table('axis_effects', fit);

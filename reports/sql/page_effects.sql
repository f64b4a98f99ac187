-- With many languages, those where the axis fires most.
SELECT layer, axis, lang, n, effect, effect_low, effect_high, effect_control, side_effect
FROM axis_effects
QUALIFY row_number() OVER (PARTITION BY layer, axis ORDER BY lang IS NOT NULL, n DESC, lang) <= $most
ORDER BY layer, axis, lang NULLS FIRST

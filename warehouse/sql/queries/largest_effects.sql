-- The ten axes whose ablation most surely costs more than its control, with the tokens that they promote.
CREATE OR REPLACE MACRO largest_effects() AS TABLE
WITH promoted AS (
    SELECT layer, axis, string_agg(token, ' ' ORDER BY rank) AS promotes
    FROM axis_outputs
    WHERE direction = 'promotes' AND rank <= 4
    GROUP BY ALL
)
SELECT
    layer, axis, stability, name, pooled.effect, effect_low, effect_high, pooled.effect_control, side_effect, context,
    promotes
FROM axis_effects AS pooled
JOIN axes USING (layer, axis)
JOIN promoted USING (layer, axis)
WHERE pooled.lang IS NULL
ORDER BY coalesce(effect_low, pooled.effect) - pooled.effect_control DESC
LIMIT 10;

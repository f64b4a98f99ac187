SELECT layer, basis, measure, mean, low, high
FROM layer_measures
WHERE measure IN ('form_share', 'translation_score') AND layer IN ($layers)
ORDER BY measure, basis, layer

SELECT layer, basis, measure, mean, low, high
FROM layer_measures
WHERE measure IN ($measures) AND layer IN ($layers)
ORDER BY measure, basis, layer

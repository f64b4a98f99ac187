SELECT layer, other_layer, cka AS CKA, svcca AS SVCCA
FROM layer_similarity
WHERE layer IN ($layers) AND other_layer IN ($layers)
ORDER BY layer, other_layer

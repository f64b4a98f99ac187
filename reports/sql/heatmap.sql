SELECT layer, place, word, lang, axis, stability, value, scaled
FROM heatmap($layer, on_axes := [$axes], n_words := $n_words)

SELECT layer, place, word, lang, axis, value, scaled
FROM heatmap($layer, n_axes := $n_axes, n_words := $n_words)

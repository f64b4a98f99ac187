-- One line a layer: its fit, and how far its axes follow form and meaning.
CREATE OR REPLACE MACRO layer_summary() AS TABLE
SELECT
    layer, n_axes, convergence, skew, form_share, translation_score, n_langs, kind_form, kind_meaning,
    kind_word, spelling_share, aligned_score
FROM layers
ORDER BY layer;

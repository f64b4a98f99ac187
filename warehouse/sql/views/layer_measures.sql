-- Each measure's mean over a layer's axes, for ICA and for as many PCA axes.
CREATE OR REPLACE MACRO layer_measures(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    basis,  -- ica or pca
    measure,  -- A column of axes, or kind_form, kind_meaning and so on for the share of that kind
    mean,  -- Mean over axes
    low,  -- Lower end of a 95% bootstrap interval over axes
    high  -- Its upper end
FROM icadb_table('layer_measures', fit);

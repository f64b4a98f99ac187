-- One row per fitted layer. layer_measures has every measure, with intervals and the PCA baseline.
CREATE OR REPLACE MACRO layers(fit) AS TABLE
WITH means AS (
    SELECT layer, basis, map(list(measure), list(mean)) AS of FROM layer_measures(fit) GROUP BY layer, basis
)
SELECT
    layer,  -- 0 is the embedding layer
    n_axes,  -- How many axes were fitted
    rank,  -- Dimensions of the layer that rise above rounding error
    solver,  -- fast, sklearn or pca
    seed,  -- The solver's seed
    contrast,  -- Sum over axes of |E logcosh(s) - 0.374567|; higher is less Gaussian
    convergence,  -- converged if a further full step would move no axis; else limit, as is usual for real layers
    passes,  -- The solver's work, in passes over all words
    seconds,  -- Time taken by whitening and the solver
    means.of['skew'] AS skew,  -- Mean over axes
    means.of['form_share'] AS form_share,  -- Mean over axes
    means.of['n_langs'] AS n_langs,  -- Mean over axes
    means.of['translation_score'] AS translation_score,  -- Mean over axes; NULL unless parallel
    means.of['kind_form'] AS kind_form,  -- Share of axes whose kind is form
    means.of['kind_meaning'] AS kind_meaning,  -- Share of axes whose kind is meaning; NULL unless parallel
    scores_kept,  -- all; tails, the highest and lowest 1% of each axis; or heatmap, in an export
    device,  -- Where the solver ran
    precision,  -- Of the solver's matrix products: fp32 or bf16
    versions,  -- Library versions, as JSON
    mean,  -- The mean embedding
    means.of['spelling_share'] AS spelling_share,  -- Mean over axes
    means.of['aligned_score'] AS aligned_score,  -- Mean over axes; NULL unless parallel
    means.of['kind_word'] AS kind_word  -- Share of axes whose kind is word
FROM icadb_table('layers', fit)
JOIN means USING (layer)
WHERE basis = CASE solver WHEN 'pca' THEN 'pca' ELSE 'ica' END;

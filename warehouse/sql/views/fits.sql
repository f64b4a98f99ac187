-- One row per fit, or several where its layers differ in their settings.
CREATE OR REPLACE VIEW fits AS
SELECT
    of_fit AS fit,  -- Its name, for --fit, for DIR@FIT, and for a view's macro, as in axes('main')
    list(layer ORDER BY layer) AS layers,  -- The fitted layers
    settings ->> 'solver' AS solver,  -- fast, sklearn or pca
    (settings ->> 'seed')::BIGINT AS seed,  -- The solver's seed
    (settings ->> 'components')::INTEGER AS components,  -- As asked; NULL for the default
    coalesce(settings ->> 'starts', '1')::INTEGER AS starts,  -- How many independent starts made the axes
    (settings -> 'langs')::VARCHAR[] AS langs,  -- The languages that were fitted; NULL for all
    settings ->> '$.source.name' AS source,  -- Where applied axes came from; NULL if they were fitted here
    settings ->> 'scores' AS scores_kept  -- all, tails or heatmap
FROM icadb_parts()
WHERE kind = 'fit' AND icadb_files('words', 'main') IS NOT NULL
GROUP BY ALL
ORDER BY ALL;

-- True, or an error: a query that needs every score must not get some of them instead.
CREATE OR REPLACE MACRO icadb_all_scores_kept(fit) AS (
    SELECT CASE
        WHEN bool_or((settings ->> 'scores') = 'tails')
            THEN error('This needs every score, and some layers keep only their tails. Query stored_scores, or refit with `icadb ica --scores all --overwrite`.')
        WHEN bool_or((settings ->> 'scores') = 'heatmap')
            THEN error('This needs every score, which an export leaves out. Query top_words, or score a corpus with `icadb apply`.')
        ELSE true
    END
    FROM icadb_parts()
    WHERE of_fit = fit
);

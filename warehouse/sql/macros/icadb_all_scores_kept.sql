-- True, or an error: a query that needs every score must not get the tails instead.
CREATE OR REPLACE MACRO icadb_all_scores_kept() AS (
    SELECT CASE
        WHEN list_contains(any_value(content ->> '$.current.parts[*].settings.scores'), 'tails')
            THEN error('This needs every score, and some layers keep only their tails. Query stored_scores, or refit with `icadb ica --scores all --overwrite`.')
        ELSE true
    END
    FROM read_text(icadb_path('icadb.json'))
);

-- The ten tokens that an axis most promotes, and most suppresses, where it fires. Filled by icadb ablate.
CREATE OR REPLACE MACRO axis_outputs(fit) AS TABLE
SELECT
    layer,  -- The model's layer
    axis,  -- Joins axes
    direction,  -- promotes or suppresses
    rank,  -- From 1, strongest first
    token,  -- A token of the model's output vocabulary
    logit_change  -- Its logit with the axis less that without, summed over an answer's tokens and averaged over trials
FROM icadb_table('axis_outputs', fit);

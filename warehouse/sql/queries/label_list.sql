-- Your labels as they are exported, each with the current top words of its axis.
CREATE OR REPLACE MACRO label_list() AS TABLE
SELECT layer, axis, label, note, coalesce(current.words, labels.top_words) AS top_words
FROM labels
LEFT JOIN axis_word_lists() AS current USING (layer, axis)
ORDER BY layer, axis, label_id;

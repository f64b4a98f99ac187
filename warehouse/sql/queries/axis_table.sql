-- Every axis with its measures, its label and its lineage.
CREATE OR REPLACE MACRO axis_table() AS TABLE
SELECT axes.*, labels.label, labels.note, lineage, first_layer, last_layer
FROM axes
JOIN lineages USING (layer, axis)
LEFT JOIN labels USING (layer, axis)
ORDER BY layer, axis;

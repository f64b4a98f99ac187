-- Whether older files may lack columns. Finding that out opens every file, which the large tables cannot afford.
CREATE OR REPLACE MACRO icadb_may_gain_columns(table_name) AS table_name NOT IN ('scores', 'embeddings');

-- The fit that the views show. Choose another with: SET VARIABLE icadb_fit = 'NAME';
CREATE OR REPLACE MACRO icadb_fit() AS coalesce(getvariable('icadb_fit'), 'main');

-- icadb_files for icadb's own connection. As a constant, the list prunes whole files when a query is planned.
CREATE OR REPLACE MACRO icadb_files(table_name) AS
[parse_filename(path) FOR path IN getvariable('icadb_checked_files') IF starts_with(path, table_name || '/')];

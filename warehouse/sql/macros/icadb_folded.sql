-- A word as searches see it: without letter case, and with one apostrophe and one Cyrillic e.
CREATE OR REPLACE MACRO icadb_folded(word) AS
regexp_replace(lower(nfc_normalize(word)), '[’‘ʼ′´`]', '''', 'g').replace('ё', 'е').replace('ς', 'σ').replace('ß', 'ss');

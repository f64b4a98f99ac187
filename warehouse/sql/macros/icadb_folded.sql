-- A word as searches see it: without letter case, and with one apostrophe and one Cyrillic e.
CREATE OR REPLACE MACRO icadb_folded(word) AS
replace(translate(lower(nfc_normalize(word)), '’‘ʼ′´`ёς', repeat('''', 6) || 'еσ'), 'ß', 'ss');

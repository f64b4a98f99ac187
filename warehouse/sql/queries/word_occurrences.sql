-- A word's occurrences, in any letter case; in one language if in_lang is given.
CREATE OR REPLACE MACRO word_occurrences(of_word, in_lang := NULL) AS TABLE
SELECT *
FROM words
WHERE spelling_id IN (SELECT spelling_id FROM words WHERE lower(nfc_normalize(word)) = lower(nfc_normalize(of_word)))
    AND lang = coalesce(in_lang, lang);

-- Runs of lines that translate other lines than their own. They have no word links and count in no measure of meaning.
CREATE OR REPLACE VIEW misaligned_lines AS
SELECT
    lang,  -- The language that disagrees with most others; of two languages, both are listed
    first_line,  -- The first line left out
    last_line,  -- The last line left out
    shift  -- Line n translates the other languages' line n + shift; NULL where the lines are shuffled
FROM icadb_shared('misaligned_lines');

SELECT sentence_id, text
FROM sentences
SEMI JOIN (SELECT sentence_id FROM top_words UNION SELECT sentence_id FROM axis_examples) USING (sentence_id)

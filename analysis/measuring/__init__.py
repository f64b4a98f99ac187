"""From scores and words to tables. Nothing here assumes that scores have mean 0 or variance 1."""

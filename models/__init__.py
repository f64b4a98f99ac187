"""Loads a model, matches words to its tokens, and reads or edits its states at a layer."""

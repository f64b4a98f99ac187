"""Runs the model with a lens, to show what an axis does to its output."""

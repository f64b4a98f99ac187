"""Columns and types of the stored tables."""

"""Whitening, ICA, axis order, measures and links between layers (steps 3 to 5 of the paper)."""

from icadb.analysis.fitting.decomposition import Settings, decompose_array
from icadb.analysis.run import ica, validate

__all__ = ["Settings", "decompose_array", "ica", "validate"]

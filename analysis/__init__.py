"""Whitening, ICA, axis order, measures and links between layers (steps 3 to 5 of the paper)."""

from icadb.analysis.fitting.decomposition import Settings, decompose_array
from icadb.analysis.run import apply, ica, validate

__all__ = ["Settings", "apply", "decompose_array", "ica", "validate"]

"""One layer's axes as a value, and the matching of two sets of axes. NumPy only."""

from icadb.lens.lens import Lens

__all__ = ["Lens"]

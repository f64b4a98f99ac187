"""Corpora -> words -> tokens -> one vector per word and layer (steps 1 and 2 of the paper)."""

from icadb.ingest.explain import explain
from icadb.ingest.run import PAPER_MODEL, ingest

__all__ = ["PAPER_MODEL", "explain", "ingest"]

"""See what each layer of a multilingual model encodes.

icadb.ingest         text or vectors into a warehouse: ingest, explain
icadb.analysis       axes: ica, apply, validate, decompose_array
icadb.interventions  what an axis does to the model's output: steer, ablate, why
icadb.queries        questions, answered as Polars frames: top, word, trace, probe, compare, export_fit
icadb.reports        Altair charts and HTML pages
icadb.Warehouse      an open warehouse: sql, lens
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from icadb.common.threads import shorten_spinning

if TYPE_CHECKING:
    from icadb import analysis, ingest, interventions, queries, reports
    from icadb.common.errors import IcadbError
    from icadb.lens import Lens
    from icadb.warehouse import Warehouse

__all__ = ["IcadbError", "Lens", "Warehouse", "analysis", "ingest", "interventions", "queries", "reports"]

_CLASSES = {"IcadbError": "common.errors", "Lens": "lens", "Warehouse": "warehouse"}

shorten_spinning()  # before torch or NumPy read the environment


def __getattr__(name: str) -> Any:
    """Import on first use, so that reading a warehouse never waits for torch."""
    if name in _CLASSES:
        return getattr(import_module(f"icadb.{_CLASSES[name]}"), name)
    if name in __all__:
        return import_module(f"icadb.{name}")
    raise AttributeError(f"module 'icadb' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

"""Questions to a warehouse, answered as Polars frames and NumPy matrices. Nothing here imports torch."""

from icadb.queries.comparison import Comparison, compare
from icadb.queries.exporting import export
from icadb.queries.labelling import export_labels, forget_label, import_labels, label
from icadb.queries.matrices import embedding_matrix, scan_scores, score_matrix
from icadb.queries.named import axes, heatmap, labels, layer_summary, sql, top, trace, word
from icadb.queries.probing import probe
from icadb.queries.run_names import run_names
from icadb.queries.sharing import export_fit
from icadb.queries.trend import Finding, finding
from icadb.warehouse.contents import info

__all__ = [
    "Comparison",
    "Finding",
    "axes",
    "compare",
    "embedding_matrix",
    "export",
    "export_fit",
    "export_labels",
    "finding",
    "forget_label",
    "heatmap",
    "import_labels",
    "info",
    "label",
    "labels",
    "layer_summary",
    "probe",
    "run_names",
    "scan_scores",
    "score_matrix",
    "sql",
    "top",
    "trace",
    "word",
]

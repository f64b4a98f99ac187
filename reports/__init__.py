"""HTML pages that work offline, and Altair charts for notebooks and papers. Nothing here imports torch."""

from icadb.reports.axis_charts import distribution_chart
from icadb.reports.comparison import comparison_chart, shared_axes_chart, write_comparison
from icadb.reports.curves import runs_chart, trend_chart
from icadb.reports.edit_pages import write_attribution, write_steering
from icadb.reports.evidence_charts import effects_chart, language_pairs_chart, languages_chart
from icadb.reports.explanation import explanation_chart, write_explanation
from icadb.reports.explorer import write_report
from icadb.reports.figures import save_figure
from icadb.reports.heatmaps import grid_chart, heatmap_chart
from icadb.reports.layer_charts import kinds_chart, skewness_chart
from icadb.reports.lineage_charts import lifespans_chart, lineages_chart, links_chart, similarity_chart

__all__ = [
    "comparison_chart",
    "distribution_chart",
    "effects_chart",
    "explanation_chart",
    "grid_chart",
    "heatmap_chart",
    "kinds_chart",
    "language_pairs_chart",
    "languages_chart",
    "lifespans_chart",
    "lineages_chart",
    "links_chart",
    "runs_chart",
    "save_figure",
    "shared_axes_chart",
    "similarity_chart",
    "skewness_chart",
    "trend_chart",
    "write_attribution",
    "write_comparison",
    "write_explanation",
    "write_report",
    "write_steering",
]

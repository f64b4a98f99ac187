"""States in words whether a warehouse shows the paper's trend from form to meaning."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

from icadb.common.layers import format_layers
from icadb.warehouse import Location, open_warehouse

Verdict = Literal["holds", "partly", "no trend", "cannot show"]

_FEW_WORDS = 20_000


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    headline: str
    details: list[str]
    cautions: list[str]


class _Point(NamedTuple):
    layer: int
    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.mean:.2f} at layer {self.layer}"

    def clearly_above(self, other: "_Point") -> bool:
        return self.low > other.high


def finding(warehouse: Location) -> Finding:
    """The result for this warehouse. A change counts only where the 95% intervals do not overlap."""
    store = open_warehouse(warehouse)
    store.require_fitted()
    verdict, headline, details = read_trend(store.sql("FROM layer_measures"))
    layers = store.sql("SELECT layer, convergence, scores_kept FROM layers")
    cautions = []
    if (n_words := store.provenance["n_words"]) < _FEW_WORDS:
        cautions.append(f"With only {n_words:,} words, an axis's top 100 reach past its tail: the measures are rough.")
    if stopped := layers.filter(convergence="limit")["layer"].to_list():
        cautions.append(f"The solver reached its step limit before converging at layers {format_layers(stopped)}.")
    if tails := layers.filter(scores_kept="tails")["layer"].to_list():
        cautions.append(
            f"Layers {format_layers(tails)} keep only the highest and lowest 1% of each axis's scores. "
            "The measures were taken from all scores; heatmap cells outside the tails are empty."
        )
    if unlinked := store.dataset.unlinked_layers():
        cautions.append(
            f"Layers {format_layers(unlinked)} are not linked to the next yet, so lineages are cut short there. "
            "Repeat `icadb ica`."
        )
    return Finding(verdict, headline, details, cautions)


def read_trend(measures: pl.DataFrame) -> tuple[Verdict, str, list[str]]:
    """`measures` has the columns of the `layer_measures` view."""

    def curve(measure: str, basis: str = "ica") -> list[_Point]:
        rows = measures.filter(measure=measure, basis=basis).sort("layer")
        return [_Point(*row) for row in rows.select(_Point._fields).iter_rows()]

    form, meaning = curve("form_share"), curve("translation_score")
    if len(form) < 2:
        scores = f"Form share is {form[0]}" + (f", and translation score {meaning[0].mean:.2f}." if meaning else ".")
        return "cannot show", "One layer cannot show a trend. Fit more layers to see one.", [scores]

    least_form = min(form[1:], key=lambda point: point.mean)
    form_falls = form[0].clearly_above(least_form)
    details = [_change("Form share", "falls" if form_falls else None, form, least_form)]
    if form_falls and form[-1].clearly_above(least_form):
        details.append(f"It turns back toward form after that, to {form[-1]}.")
    if len(meaning) < 2:
        headline = "Axes follow spelling less with depth" if form_falls else "Spelling does not fade with depth"
        return "cannot show", f"{headline}. Meaning cannot be measured: the corpus is not parallel.", details

    peak = max(meaning[1:], key=lambda point: point.mean)
    meaning_rises = peak.clearly_above(meaning[0]) and peak.low > 0
    details.append(_change("Translation score", "rises" if meaning_rises else None, meaning, peak))
    if meaning_rises and peak.clearly_above(meaning[-1]):
        details.append(f"It falls again after that, to {meaning[-1]}.")
    details += [f"PCA axes score {point}." for point in curve("translation_score", "pca") if point.layer == peak.layer]
    if form_falls and meaning_rises:
        plateau = [point.layer for point in meaning if not peak.clearly_above(point)]
        where = f"layer{'s' * (len(plateau) > 1)} {format_layers(plateau)}"
        return "holds", f"Spelling gives way to meaning, which is strongest at {where}.", details
    if form_falls:
        return (
            "partly",
            "Spelling fades with depth, but there is no clear rise in meaning across languages.",
            details,
        )
    if meaning_rises:
        return (
            "partly",
            "Meaning across languages grows with depth, but spelling does not clearly fade.",
            details,
        )
    return "no trend", "These layers show no trend from spelling to meaning.", details


def _change(name: str, verb: str | None, curve: list[_Point], extreme: _Point) -> str:
    if verb:
        return f"{name} {verb} from {curve[0]} to {extreme}."
    return f"{name} is {curve[0]} and {curve[-1]}."

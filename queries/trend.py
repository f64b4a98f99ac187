"""States in words whether a warehouse shows the paper's trend from form to meaning."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import polars as pl

from icadb.common.layers import format_layers
from icadb.queries.cautions import cautions, comparability, usable_languages
from icadb.warehouse import Location, open_warehouse

Verdict = Literal["holds", "partly", "no trend", "cannot show"]

# Over hundreds of axes the intervals are so narrow that an untrained model's drift would otherwise count.
_SMALLEST_CHANGE = 0.05
_NO_TRANSLATIONS = "the corpus is not parallel"
_OLDER_MEASURES = "form_share", "translation_score"
# docs/method.md has the figures.
_MOVE_LITTLE = "In XLM-R on news text, they moved by about 0.04 at most between 100 and 767 axes."
_MOVE_MUCH = "They depend strongly on that number; repeat `icadb ica` for measures that do not."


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
        return self.low > other.high and self.mean - other.mean >= _SMALLEST_CHANGE


def finding(warehouse: Location) -> Finding:
    """The result for this warehouse. A change counts if it is 0.05 or more and the 95% intervals do not overlap."""
    store = open_warehouse(warehouse)
    layers = store.require_fitted()
    measures = store.sql("FROM layer_measures")
    alike, differences = comparability((store, layers))
    if not alike:
        return Finding("cannot show", "These layers were not fitted alike, so they show no trend.", [], differences)
    unmeasured = _NO_TRANSLATIONS
    if store.provenance["parallel"]:
        unmeasured = "too little of the corpus is translated line by line"
        if len(usable_languages(store)) < 2:
            measures = measures.filter(~pl.col("measure").is_in(["aligned_score", "translation_score"]))
    verdict, headline, details = read_trend(measures, store.basis, unmeasured)
    fitted = store.sql("SELECT max(n_axes) AS n_axes, count(spelling_share) = count(*) AS is_current FROM layers")
    sensitivity = _MOVE_LITTLE if fitted["is_current"].item() else _MOVE_MUCH
    details.append(f"These values are for {fitted['n_axes'].item()} axes a layer. {sensitivity}")
    return Finding(verdict, headline, details, cautions(store))


def read_trend(
    measures: pl.DataFrame, basis: str = "ica", unmeasured: str = _NO_TRANSLATIONS
) -> tuple[Verdict, str, list[str]]:
    """`measures` has the columns of the `layer_measures` view. `unmeasured` says why meaning may be missing there."""

    def curve(measure: str, basis: str = basis) -> list[_Point]:
        rows = measures.filter(measure=measure, basis=basis).sort("layer")
        return [_Point(*row) for row in rows.select(_Point._fields).iter_rows()]

    # Layers that were measured before words were linked have only the older pair of measures.
    is_current = len(curve("spelling_share")) >= len(curve("form_share"))
    form_measure, meaning_measure = ("spelling_share", "aligned_score") if is_current else _OLDER_MEASURES
    form_name, meaning_name = (name.replace("_", " ") for name in (form_measure, meaning_measure))
    form, meaning = curve(form_measure), curve(meaning_measure)
    if len(form) < 2:
        scores = [f"{form_name.capitalize()} is {point}." for point in form]
        scores += [f"{meaning_name.capitalize()} is {point}." for point in meaning]
        return "cannot show", "One layer cannot show a trend. Fit more layers to see one.", scores

    least_form = min(form[1:], key=lambda point: point.mean)
    form_falls = form[0].clearly_above(least_form)
    details = [_change(form_name, "falls" if form_falls else None, form, least_form)]
    if form_falls and form[-1].clearly_above(least_form):
        details.append(f"It turns back toward form after that, to {form[-1]}.")
    if len(meaning) < 2:
        headline = "Axes follow spelling less with depth" if form_falls else "Spelling does not fade with depth"
        return "cannot show", f"{headline}. Meaning cannot be measured: {unmeasured}.", details

    peak = max(meaning[1:], key=lambda point: point.mean)
    meaning_rises = peak.clearly_above(meaning[0]) and peak.mean >= _SMALLEST_CHANGE
    details.append(_change(meaning_name, "rises" if meaning_rises else None, meaning, peak))
    if meaning_rises and peak.clearly_above(meaning[-1]):
        details.append(f"It falls again after that, to {meaning[-1]}.")
    if basis != "pca":
        details += [f"PCA axes score {point}." for point in curve(meaning_measure, "pca") if point.layer == peak.layer]
    if form_falls and meaning_rises:
        plateau = [point.layer for point in meaning if not peak.clearly_above(point)]
        where = f"layer{'s' * (len(plateau) > 1)} {format_layers(plateau)}"
        return "holds", f"Spelling gives way to meaning, which is strongest at {where}.", details
    if form_falls:
        return "partly", "Spelling fades with depth, but there is no clear rise in meaning across languages.", details
    if meaning_rises:
        return "partly", "Meaning across languages grows with depth, but spelling does not clearly fade.", details
    return "no trend", "These layers show no trend from spelling to meaning.", details


def _change(name: str, verb: str | None, curve: list[_Point], extreme: _Point) -> str:
    if verb:
        return f"{name.capitalize()} {verb} from {curve[0]} to {extreme}."
    return f"{name.capitalize()} is {curve[0]} and {curve[-1]}."

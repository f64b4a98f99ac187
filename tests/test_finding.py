"""The finding claims no more than the layers' measures show."""

import polars as pl
import pytest
from planted import planted_warehouse

from icadb import queries
from icadb.analysis import ica
from icadb.queries.cautions import comparability
from icadb.queries.trend import read_trend
from icadb.warehouse.writer import writing


def curves(half_width=0.02, **means_of):
    rows = [
        (layer, "ica", measure, mean, mean - half_width, mean + half_width)
        for measure, means in means_of.items()
        for layer, mean in enumerate(means, 1)
    ]
    return pl.DataFrame(rows, ["layer", "basis", "measure", "mean", "low", "high"], orient="row")


@pytest.mark.parametrize(
    ("form", "meaning", "verdict", "phrase"),
    [
        ([0.5, 0.3, 0.4], [0.1, 0.4, 0.3], "holds", "turns back toward form"),
        ([0.5, 0.3, 0.3, 0.3], [0.1, 0.39, 0.4, 0.3], "holds", "strongest at layers 2-3"),
        ([0.5, 0.3, 0.3], [0.1, 0.12, 0.1], "partly", "no clear rise"),
        ([0.3, 0.29, 0.5], [0.4, 0.3, 0.1], "no trend", "no trend"),
        ([0.5, 0.3], [], "cannot show", "not parallel"),
        ([0.5], [0.1], "cannot show", "One layer"),
    ],
)
def test_the_finding_follows_the_curves(form, meaning, verdict, phrase):
    found, headline, details = read_trend(curves(spelling_share=form, aligned_score=meaning))
    assert found == verdict
    assert phrase in " ".join([headline, *details])


def test_a_change_too_small_to_matter_is_no_trend_however_sure():
    assert read_trend(curves(0.001, spelling_share=[0.3, 0.28], aligned_score=[0.003, 0.009]))[0] == "no trend"


def test_the_older_measures_speak_only_where_the_newer_are_missing():
    older = {"form_share": [0.5, 0.3], "translation_score": [0.1, 0.4]}
    assert read_trend(curves(**older))[0] == "holds"
    assert read_trend(curves(**older, spelling_share=[0.3], aligned_score=[0.1]))[0] == "holds"
    assert read_trend(curves(**older, spelling_share=[0.3, 0.3], aligned_score=[0.1, 0.1]))[0] == "no trend"


def test_layers_with_unlike_numbers_of_axes_get_no_verdict(fitted, writable):
    assert queries.finding(fitted).verdict == "holds"
    ica(writable, layers=3, components=12, starts=1, overwrite=True)
    found = queries.finding(writable)
    assert found.verdict == "cannot show"
    assert "from 12 to 16 axes" in found.cautions[0]
    assert comparability((fitted, [1, 2]), (writable, [1, 2])) == (True, [])
    assert not comparability((fitted, [3]), (writable, [3])).alike


def test_a_language_that_lost_its_words_is_named(writable):
    with writing(writable, "test") as writer:
        writer.manifest.current.provenance["dropped_words"]["ru"] = 4800 * 9
        writer.save()
    assert any(caution.startswith("ru lost 90% of its words") for caution in queries.finding(writable).cautions)


@pytest.mark.parametrize("langs", [["en", "fr", "ru"], ["en", "fr"]])
def test_a_language_with_two_lines_is_named_and_carries_no_verdict(tmp_path, langs):
    warehouse = planted_warehouse(tmp_path, layers=[1, 3], langs=langs, orders={"fr": [0, 1]}, fit=False)
    found = queries.finding(ica(warehouse, solver="pca"))
    assert any(caution.startswith("fr has only 2 translated lines") for caution in found.cautions)
    assert ("Meaning cannot be measured" in found.headline) == (len(langs) == 2)


def test_an_export_without_sentences_keeps_the_finding(fitted, tmp_path):
    queries.export_fit(fitted, tmp_path / "out", sentences=False)
    exported, original = queries.finding(tmp_path / "out"), queries.finding(fitted)
    assert (exported.headline, exported.cautions) == (original.headline, original.cautions)

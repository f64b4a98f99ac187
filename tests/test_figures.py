"""Charts in Python, and `icadb figure`."""

import json
import re
from itertools import combinations
from xml.etree import ElementTree

import polars as pl
import pytest
from fontTools.fontBuilder import FontBuilder
from planted import planted_warehouse

from icadb import analysis, queries, reports
from icadb.common.stability import UNSTABLE_BELOW
from icadb.reports import fonts, theme


@pytest.fixture
def figure(fitted, icadb):
    return lambda name, out, *options: icadb("figure", name, "-w", fitted.layout.root, "--out", out, *options)


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """Stands for the machine's fonts, and is empty."""
    folder = tmp_path / "fonts"
    folder.mkdir()
    monkeypatch.setattr(fonts, "font_folders", lambda: [folder])
    return folder


def install_font(path, characters):
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "glyph"])
    builder.setupCharacterMap({ord(character): "glyph" for character in characters})
    builder.setupMaxp()
    builder.save(path)


def rows_of(chart):
    return pl.DataFrame(chart.to_dict()["data"]["values"])


def texts_of(svg):
    return set(ElementTree.parse(svg).getroot().itertext())


def in_points(svg):
    """A figure's width, and the size of its smallest text."""
    root = ElementTree.parse(svg).getroot()
    width = float(root.get("width").removesuffix("pt"))
    sizes = [float(text.get("font-size").removesuffix("px")) for text in root.findall(".//{*}text")]
    return width, min(sizes) * width / float(root.get("viewBox").split()[2])


@pytest.mark.parametrize(
    ("name", "options", "text"),
    [
        ("heatmap", ["--layer", 2], "Scaled score"),
        ("grid", [], "Axes of layer 3"),
        ("distribution", ["--layer", 2, "--axis", 1], "Words"),
        ("trend", [], "PCA axes (baseline)"),
        ("kinds", [], "meaning"),
        ("skewness", [], "Skewness"),
        ("languages", [], "Mean with the other languages"),
        ("language-pairs", ["--layer", 2], "Score of the pair"),
        ("links", [], "2–3"),
        ("lineages", [], "born"),
        ("lifespans", [], "Last layer"),
        ("similarity", [], "SVCCA"),
        ("comparison", ["--against"], "Meaning: aligned score"),
        ("shared-axes", ["--against"], "Shared axes"),
    ],
)
def test_every_figure_fits_a_column_with_text_of_seven_points(
    figure, fitted, font_folder, tmp_path, name, options, text
):
    install_font(font_folder / "all.ttf", map(chr, range(0x2300)))
    against = [fitted.layout.root] if "--against" in options else []
    result = figure(name, tmp_path / "figure.svg", "--width", "column", *options, *against)
    assert result.exit_code == 0, result.output
    assert text in texts_of(tmp_path / "figure.svg")
    width, smallest_text = in_points(tmp_path / "figure.svg")
    assert width == 218 and smallest_text >= 7


def test_a_wider_figure_sets_its_panels_side_by_side_in_the_same_type(figure, tmp_path):
    figure("trend", tmp_path / "page.svg", "--width", "page")
    assert in_points(tmp_path / "page.svg") == (453, pytest.approx(8, abs=0.1))
    figure("trend", tmp_path / "trend.pdf", "--width", "250")
    assert re.search(rb"/MediaBox \[0 0 250 ", (tmp_path / "trend.pdf").read_bytes())
    for width, columns in (("page", 2), ("column", 1)):
        figure("trend", tmp_path / "trend.json", "--width", width)
        assert json.loads((tmp_path / "trend.json").read_text(encoding="utf-8"))["columns"] == columns


def test_kinds_differ_in_greyscale():
    def lightness(colour):
        red, green, blue = ((channel / 255) ** 2.2 for channel in bytes.fromhex(colour[1:]))
        return 116 * (0.2126 * red + 0.7152 * green + 0.0722 * blue) ** (1 / 3) - 16

    assert min(abs(a - b) for a, b in combinations(map(lightness, theme.KIND_COLOURS.values()), 2)) > 7


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("json", b"{")])
def test_the_name_chooses_the_format(figure, tmp_path, suffix, start):
    assert figure("skewness", tmp_path / f"figure.{suffix}").exit_code == 0
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_layers_axes_and_words_are_chosen(figure, fitted, tmp_path):
    figure("grid", tmp_path / "grid.json", "--layers", "1,3", "--axes", 3, "--words", 2)
    spec = json.loads((tmp_path / "grid.json").read_text(encoding="utf-8"))
    drawn = [(row["layer"], row["word"], row["axis"]) for row in spec["data"]["values"]]
    expected = pl.concat(queries.heatmap(fitted, layer, 3, 2) for layer in (1, 3))
    assert sorted(drawn) == sorted(expected.select("layer", "word", "axis").rows())
    assert sorted(drawn) == sorted(fitted.sql(spec["usermeta"]["sql"]).select("layer", "word", "axis").rows())


def test_a_heatmap_of_named_axes_shows_their_words_and_scores(fitted):
    rows = rows_of(reports.heatmap_chart(fitted, 2, axes=[9, 4], n_words=3))
    assert rows["axis"].to_list() == [4, 9] * 6
    for axis, places in ((4, [1, 2, 3]), (9, [4, 5, 6])):
        own, top = rows.filter(pl.col("place").is_in(places), axis=axis), queries.top(fitted, 2, axis, 3)
        assert own["word"].to_list() == top["word"].to_list()
        assert own["scaled"].to_list() == pytest.approx(top["scaled"].to_list(), abs=1e-3)


def test_a_heatmap_is_filtered_by_kind_and_stability(writable, icadb, tmp_path):
    analysis.validate(writable, layers=2, restarts=1)
    axes = queries.axes(writable).filter(layer=2)

    def shown(*options):
        icadb("figure", "heatmap", "-w", writable.layout.root, "--layer", 2, "--out", tmp_path / "h.json", *options)
        rows = json.loads((tmp_path / "h.json").read_text(encoding="utf-8"))["data"]["values"]
        return [row["axis"] for row in rows if row["place"] == 1]

    assert shown("--kind", "meaning", "--axes", 3) == axes.filter(kind="meaning")["axis"].to_list()[:3]
    least = axes["stability"].sort()[7]
    assert shown("--stability", least, "--axes", 16) == axes.filter(pl.col("stability") >= least)["axis"].to_list()
    stable = axes.filter(pl.col("stability") >= UNSTABLE_BELOW)
    typical = stable.filter(pl.col("axis").is_in(shown("--typical", "--axes", 5)))
    assert len(typical) == 5
    for kind, count in stable["kind"].value_counts().rows():
        assert abs((typical["kind"] == kind).sum() - 5 * count / len(stable)) < 1


def test_a_heatmap_stars_unstable_axes_and_says_so_only_then(fitted, tmp_path):
    noise = planted_warehouse(tmp_path / "noise", layers=(1,), langs=("en",), n_lines=100, noise=True)
    analysis.validate(noise, restarts=1)
    unstable = queries.axes(noise).filter(pl.col("stability") < UNSTABLE_BELOW)["axis"][0]
    starred = texts_of(reports.save_figure(reports.heatmap_chart(noise, 1, [unstable]), tmp_path / "noise.svg"))
    assert {f"{unstable}*", f"* Unstable axis (stability below {UNSTABLE_BELOW})"} <= starred
    assert "*" not in "".join(texts_of(reports.save_figure(reports.heatmap_chart(fitted, 1), tmp_path / "clear.svg")))


def test_the_curves_of_any_runs_go_in_one_figure_under_names_that_differ(fitted, writable, figure, tmp_path):
    pca = analysis.ica(writable, fit="baseline", solver="pca", layers="1-2", components=8)
    runs = [f"{writable.layout.root}@{fit}" for fit in ("main", "baseline")]
    result = figure("comparison", tmp_path / "runs.json", "--against", runs[0], "--against", runs[1])
    assert "from 8 to 16 axes" in result.stderr
    rows = pl.DataFrame(json.loads((tmp_path / "runs.json").read_text(encoding="utf-8"))["data"]["values"])
    names = queries.run_names([fitted, *runs])
    assert rows["series"].unique(maintain_order=True).to_list() == names
    drawn = rows.filter(series=names[2], measure="aligned_score").sort("layer")["mean"]
    assert drawn.to_list() == pytest.approx(pca.sql("FROM layers ORDER BY layer")["aligned_score"].to_list(), abs=1e-4)
    assert set(rows_of(reports.trend_chart(pca))["series"]) == {"PCA axes"}


def test_the_last_layer_ends_no_lineage(fitted):
    rows = rows_of(reports.lineages_chart(fitted))
    assert rows["ended"].to_list() == [*rows["born"][1:], 0]


def test_text_without_a_font_is_refused_until_one_is_installed(font_folder, tmp_path, icadb):
    store = planted_warehouse(tmp_path / "ja", layers=(1,), langs=("ja", "ar"), n_lines=100)
    command = ["figure", "heatmap", "-w", store.layout.root, "--out"]
    (font_folder / "broken.ttf").write_bytes(b"not a font")
    refused = icadb(*command, tmp_path / "figure.png")
    assert refused.exit_code == 1 and not (tmp_path / "figure.png").exists()
    assert "Noto Sans CJK" in refused.output and "Noto Sans Arabic" in refused.output
    assert icadb(*command, tmp_path / "figure.json").exit_code == 0
    install_font(font_folder / "new.ttf", "".join(store.sql("SELECT word FROM top_words")["word"]))
    assert icadb(*command, tmp_path / "figure.png").exit_code == 0


def test_words_are_never_markup_in_a_notebook_or_an_svg(font_folder, tmp_path):
    install_font(font_folder / "all.ttf", map(chr, range(0xD000, 0x10000)))
    store = planted_warehouse(
        tmp_path / "markup", layers=(1,), langs=("en",), n_lines=100, decorate=lambda word: f"</b>\x01{word[:3]}"
    )
    chart = reports.heatmap_chart(store, 1)
    assert "</b>" not in chart._repr_mimebundle_()["text/html"]
    drawn = texts_of(reports.save_figure(chart, tmp_path / "figure.svg"))
    assert any(text.replace("\u2060", "").startswith("</b>\ufffd") for text in drawn)


@pytest.mark.parametrize(
    ("name", "out", "options", "message"),
    [
        ("trend", "x.gif", [], ".svg, .png, .pdf or .json"),
        ("trend", "absent/x.svg", [], "folder that exists"),
        ("trend", "x.svg", ["--layers", 9], "Layer 9 is out of range"),
        ("trend", "x.svg", ["--words", 3], "--words does not apply"),
        ("trend", "x.svg", ["--width", "wide"], "column, page, or a number"),
        ("heatmap", "x.svg", ["--layer", 1, "--axes", 16, "--width", 150], "needs a width of"),
        ("heatmap", "x.svg", ["--layer", 1, "--kind", "verb"], "The kinds are"),
        ("heatmap", "x.svg", ["--layer", 1, "--kind", "outlier"], "Loosen the filter"),
        ("heatmap", "x.svg", ["--layer", 1, "--axis", 2, "--typical"], "Leave out either"),
        ("heatmap", "x.svg", [], "--layer 3"),
        ("heatmap", "x.svg", ["--layer", 1, "--words", 31], "ask for 1-30"),
        ("heatmap", "x.svg", ["--layer", 1, "--axis", 99], "no axis 99"),
        ("grid", "x.svg", ["--axes", 2, "--axis", 1], "only one of the two"),
        ("distribution", "x.svg", ["--layer", 1], "--axis 1"),
        ("links", "x.svg", ["--layers", 1], "two or more layers"),
        ("links", "x.svg", ["--layers", "1,3"], "not linked"),
        ("comparison", "x.svg", [], "--against"),
        ("effects", "x.svg", [], "icadb ablate"),
    ],
)
def test_a_mistake_gets_its_fix_and_writes_nothing(figure, tmp_path, name, out, options, message):
    result = figure(name, tmp_path / out, *options)
    assert result.exit_code != 0 and message in result.output
    assert list(tmp_path.iterdir()) == []

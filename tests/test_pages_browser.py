"""Every page in a browser: on a phone, in the dark, on paper, and for warehouses that lack something."""

import dataclasses
import re

import numpy as np
import polars as pl
import pytest
from browsing import LABEL, MARKUP, PHONE, assert_no_markup, assert_on_screen, shown, table_rows
from planted import planted_warehouse
from playwright.sync_api import expect

from icadb import analysis, ingest, queries, reports
from icadb.common.stability import UNSTABLE_BELOW
from icadb.reports import comparison, theme

pytest_plugins = ["browsing"]

VIEWS = ("#overview", "#axes", "#axis/1/1", "#layers", "#about")


def colour_of(locator, property):
    red, green, blue = map(int, re.findall(r"\d+", locator.evaluate(f"node => getComputedStyle(node).{property}")))
    return f"#{red:02x}{green:02x}{blue:02x}"


def visit_every_view(visit, report):
    for view in VIEWS:
        page = visit(report, view)
        expect(page.locator(".view:visible .chart:visible:not(:has(svg))")).to_have_count(0, timeout=20_000)
        assert not re.search(r"\b(None|null|undefined|NaN|nan)\b(?! (of|to))", page.inner_text("main")), view
        yield view, page


def test_a_phone_shows_the_sorted_column_beside_the_axis_and_values_by_touch(visit, tab, marked_up_report):
    tab.set_viewport_size(PHONE)
    for view, page in visit_every_view(visit, marked_up_report):
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], view
        if view in ("#overview", "#layers"):
            assert_on_screen(page, ".view:not([hidden]) .chart svg")
    visit(marked_up_report, "#axes").select_option("[name=sort]", "-kurtosis")
    assert_on_screen(page, "#axis-table :is(.always, .sorted)")
    expect(page.locator("#axis-table th:visible")).to_have_text(["Layer", "Axis", "Name and top words", "Kurtosis"])
    cell = visit(marked_up_report, "#overview/1").locator("[data-chart=heatmap] .mark-rect.role-mark path").first
    cell.scroll_into_view_if_needed()
    cell.tap()
    expect(page.locator("#vg-tooltip-element")).to_contain_text("score")
    expect(page.locator("#vg-tooltip-element")).to_be_visible()
    assert page.url.endswith("#overview/1")


def test_charts_follow_the_dark_theme_and_print_light_and_whole(visit, marked_up_report):
    page = visit(marked_up_report)
    title = page.locator("[data-chart=trend] .role-title-text text").first
    assert (colour_of(title, "fill"), colour_of(page.locator("h1").first, "color")) == (theme.INK, theme.INK)
    page.emulate_media(color_scheme="dark")
    expect(title).to_have_attribute("fill", theme.DARK[theme.INK])
    assert colour_of(page.locator("h1").first, "color") == theme.DARK[theme.INK]
    assert colour_of(page.locator(".card").first, "backgroundColor") == theme.DARK[theme.PAPER]
    expect(page.locator("[data-chart=grid] svg")).to_be_visible(timeout=20_000)
    # A listener that runs after the page's own sees what goes on paper.
    page.evaluate(
        """() => addEventListener("beforeprint", () => window.printed = [...document.querySelectorAll(".chart svg")]
            .map(svg => [svg.closest(".chart").dataset.chart, svg.width.baseVal.value, svg.style.backgroundColor]))"""
    )
    page.pdf(format="A4")
    printed = page.evaluate("window.printed")
    assert {name for name, *_ in printed} == {"trend", "heatmap", "languages", "pairs", "grid"}
    assert all(colour == "rgb(255, 255, 255)" and (width <= 700 or name == "grid") for name, width, colour in printed)
    page.emulate_media(media="print")
    page.set_viewport_size(PHONE)
    assert_on_screen(page, ".chart svg")


def test_one_layer_of_pca_in_one_language_says_what_it_cannot_show(visit, tmp_path):
    store = analysis.ica(planted_warehouse(tmp_path / "one", layers=(1,), langs=("en",), fit=False), solver="pca")
    report = reports.write_report(store, tmp_path / "report.html", sentences=False)
    texts = {view: page.inner_text("main") for view, page in visit_every_view(visit, report)}
    assert "needs a parallel corpus" in texts["#overview"] and "These axes come from PCA" in texts["#overview"]
    assert "ICA axes" not in texts["#overview"] and "Only layer 1 is fitted" in texts["#layers"]
    page = visit(report, "#axes?stability=0.5")
    expect(page.locator("[name=stability]")).to_be_disabled()
    expect(page.locator("#table-notices")).to_contain_text("not measured")
    expect(visit(report, "#axis/1/1").locator("dd[data-column=translation_score]")).to_have_text("needs parallel text")
    expect(page.locator("#lower-examples mark")).to_have_count(10)


@pytest.mark.parametrize("sentences", [True, False])
def test_an_export_has_its_heatmaps_and_labels(visit, marked_up, tmp_path, sentences):
    queries.export_fit(marked_up, tmp_path / "export", sentences=sentences)
    report = reports.write_report(tmp_path / "export", tmp_path / "report.html")
    for view in ("#overview/2", "#overview/2/typical"):
        cells = visit(report, view).locator("[data-chart=heatmap] .mark-rect.role-mark path")
        assert cells.count() == 125 and theme.PAPER not in cells.evaluate_all(
            "all => all.map(c => c.getAttribute('fill'))"
        )
    page = visit(report, "#axis/2/3")
    expect(page.locator("#axis-name .label")).to_have_text(LABEL)
    expect(page.locator("#top-examples li")).to_have_count(10 * sentences)


def test_word_vectors_without_sentences_get_a_report(visit, tmp_path):
    rows = np.random.default_rng(0).exponential(size=(600, 6))
    lines = [f"w{number} {' '.join(map(str, row))}" for number, row in enumerate(rows)]
    (tmp_path / "words.vec").write_text("\n".join(["600 6", *lines]))
    report = reports.write_report(
        analysis.ica(ingest.ingest(tmp_path / "w", vectors=tmp_path / "words.vec")), tmp_path / "r.html"
    )
    texts = {view: page.inner_text("main") for view, page in visit_every_view(visit, report)}
    assert "600 words" in texts["#overview"] and "600 sentences" not in texts["#overview"]
    assert "At the top" not in texts["#axis/1/1"] and "needs sentences" in texts["#axis/1/1"]
    assert len(table_rows(visit(report, "#axes"))) == 6


def test_the_control_is_drawn_beside_the_run(visit, fitted, icadb, tmp_path):
    control = planted_warehouse(tmp_path / "control", layers=(1, 2), n_lines=100, noise=True, fit=False)
    control.layout.manifest.write_text(
        control.layout.manifest.read_text().replace('"model":', '"untrained": true, "model":')
    )
    analysis.ica(control, components=4, starts=1)
    icadb("report", "-w", fitted.layout.root, "--against", control.layout.root, "--out", tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    legend = page.locator("[data-chart=trend] .role-legend-label")
    expect(legend).to_have_text([*queries.run_names([fitted, control]), "PCA axes (baseline)"])
    expect(page.locator("#view-overview .term", has_text="untrained control")).to_be_visible()
    expect(page.locator("#view-overview .caution", has_text="from 4 to 16 axes")).to_be_visible()


def test_a_layer_without_a_stable_axis_says_so(visit, tmp_path):
    noise = planted_warehouse(tmp_path / "noise", layers=(1, 2), langs=("en",), n_lines=150, noise=True)
    assert queries.axes(noise)["stability"].max() < UNSTABLE_BELOW
    page = visit(reports.write_report(noise, tmp_path / "report.html"), "#overview/1/typical")
    expect(page.locator("#no-typical")).to_be_visible()
    page.click("#axes-picker a >> nth=0")
    expect(page.locator("[data-chart=heatmap] [class*=headings_marks] a")).to_have_text([f"{n}*" for n in range(1, 6)])


def test_the_explanation_parts_words_and_sets_two_side_by_side(visit, tab, marked_up, tmp_path):
    text = f"𠮷日曜, a{MARKUP} <i>"
    words = pl.DataFrame({"position": [1, 2, 3], "word": ["𠮷", "日曜", f"a{MARKUP}"], "char_start": [0, 1, 5]})
    words = words.with_columns(
        char_end=pl.col("char_start") + pl.col("word").str.len_chars(), shares_token=pl.col("position") < 3
    )
    axes = queries.axes(marked_up).select("layer", "axis", "kind", "name", "label", "stability", value=4.0)
    frame = words.join(axes, how="cross").with_columns(rank=pl.col("axis") - pl.col("position") + 1)
    tab.set_viewport_size(PHONE)
    page = visit(
        reports.write_explanation(marked_up, text, frame.filter(pl.col("rank").is_in([1, 2])), tmp_path / "e.html")
    )
    assert page.text_content("#text") == text
    first, second = (page.locator("#text a").nth(n).bounding_box() for n in (0, 1))
    assert second["x"] - (first["x"] + first["width"]) >= 4
    expect(page.locator(".caution:visible")).to_contain_text("It shares a token with “日曜”")
    page.locator("#text a").nth(2).click()
    shown(page, "#word/3").select_option("#second-word", "2")
    expect(shown(page, "#word/3/2").locator("[data-word]:visible h2")).to_have_text(["日曜", f"a{MARKUP}"])
    assert set(page.eval_on_selector_all(".shared:visible", "all => all.map(item => item.dataset.axis)")) == {"3"}
    expect(page.locator("[data-word]:visible .label")).to_have_text([LABEL, LABEL])
    expect(page.locator("[data-word]:visible .unstable")).to_have_count(1)
    expect(page.locator(".chart .mark-symbol.role-mark path")).to_have_count(9)
    assert_on_screen(page, ".chart svg, [data-word]:not([hidden])")
    assert_no_markup(page)


def test_the_comparison_lists_only_shared_axes_and_says_where_it_stops(visit, tab, marked_up, tmp_path, monkeypatch):
    monkeypatch.setattr(comparison, "_MATCHES_SHOWN", 10)
    found = queries.compare(marked_up, marked_up, "1-2")
    weakened = pl.when(pl.col("layer_a") == 2, pl.col("axis_a") > 3).then(0.4).otherwise("correlation")
    found = dataclasses.replace(
        found,
        axes=found.axes.with_columns(correlation=weakened),
        layers=found.layers.with_columns(shared_axes=pl.Series([16, 3])),
    )
    tab.set_viewport_size(PHONE)
    page = visit(reports.write_comparison(found, tmp_path / "compare.html"))
    expect(page.locator("h1")).to_contain_text("19 of 32")
    expect(page.locator(".sides dd")).to_contain_text([MARKUP, "14,400 words of planted"])
    assert page.locator(".caution").count() == len(found.cautions) > 0
    expect(page.locator(".chart svg")).to_have_count(2)
    assert [pair.locator("tbody tr").count() for pair in page.locator(".matches").all()] == [10, 3]
    expect(page.locator(".matches .caption")).to_have_text([re.compile("the 10 closest of 16")])
    expect(page.locator(".matches .unstable")).to_have_count(2)
    assert_on_screen(page, ".matches[open] td, .chart svg")
    assert_no_markup(page)


def test_the_steering_page_marks_what_the_edit_changed(visit, tab, marked_up, tmp_path):
    originals = ["Er hat sie nicht gesehen.", "彼は見なかった。", "Ali لم يذهب إلى البيت"]
    edited = [f"Er hat sie gesehen. {MARKUP}", "彼は見た。", originals[2]]
    frame = pl.DataFrame({"text": MARKUP, "original": originals, "edited": edited, "control": originals})
    frame = frame.with_columns(effect=4.5, effect_control=-0.25, edit=pl.lit(f"ablate {MARKUP}"))
    tab.set_viewport_size(PHONE)
    page = visit(reports.write_steering(marked_up, frame, tmp_path / "steer.html"))
    expect(page.locator("h1")).to_have_text("The edit changes 2 of 3 outputs, and the control 0")
    assert page.locator(".edited .output").all_text_contents() == edited
    expect(page.locator(".original mark")).to_have_text(["nicht", "なかっ"])
    expect(page.locator(".control mark")).to_have_count(0)
    expect(page.locator(".control .detail").first).to_have_text("loss −0.25")
    expect(page.locator(".output").last).to_have_css("direction", "rtl")
    assert_on_screen(page, ".output")
    assert_no_markup(page)


def test_the_why_page_shows_each_axis_on_its_source_word(visit, tab, marked_up, tmp_path):
    text = f"𠮷 did not {MARKUP}"
    frame = queries.axes(marked_up).filter(pl.col("axis").is_in([2, 3]), layer=2)
    frame = frame.with_columns(char_start=pl.Series([6, 0]), char_end=pl.Series([9, 1]), text=pl.lit(text))
    frame = frame.with_columns(output=pl.lit("Nichts ist nicht da."), word=pl.lit("nicht"))
    tab.set_viewport_size(PHONE)
    page = visit(reports.write_attribution(marked_up, frame, tmp_path / "why.html"))
    assert page.locator(".causes p").all_text_contents() == [text, text]
    expect(page.locator("mark")).to_have_text(["nicht", "not", "𠮷"])
    expect(page.locator(".meter")).to_have_text(["effect 0.50", "control 0.01", "effect 0.75", "control 0.01"])
    expect(page.locator(".causes li").first.locator(".unstable")).to_be_visible()
    expect(page.locator(".causes .label")).to_have_text(LABEL)
    assert_on_screen(page, ".causes li > *")
    assert_no_markup(page)

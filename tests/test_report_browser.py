"""The pages in headless Chromium. Every test also fails on a network request or a console message."""

import os
import shutil

import polars as pl
import pytest
from planted import planted_warehouse
from playwright.sync_api import expect, sync_playwright

from icadb import queries, reports

# Markup, template syntax, a Vega expression's quotes, and a character that takes two UTF-16 units.
MARKUP = "</script><!--<img/src=x>{{7}}'\"&amp;$layer𠮷"
LABEL = "<b>my</b> </script> label"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """visit(path, fragment) waits until that view is drawn, and returns the page."""
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(20_000)
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url[:80]))

    def visit(path, fragment=""):
        page.goto(path.as_uri() + fragment)
        return shown(page)

    yield visit
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """A corpus with markup in its words, Japanese and Arabic; labelled and validated."""
    from icadb import analysis

    folder = tmp_path_factory.mktemp("markup")
    store = planted_warehouse(folder, langs=("en", "ja", "ar"), model=f"m{MARKUP}", decorate=with_markup)
    queries.label(store, 2, 3, LABEL, note=MARKUP)
    analysis.validate(store, layers=1, restarts=1)
    return store


@pytest.fixture(scope="module")
def report(store, tmp_path_factory):
    return reports.write_report(store, tmp_path_factory.mktemp("pages") / "report.html")


def with_markup(word):
    return word + MARKUP if word[0] in "abc" else word


def shown(page, fragment=None):
    page.wait_for_function("at => document.body.dataset.shown === (at ?? location.hash)", arg=fragment)
    return page


def table_rows(page):
    rows = page.eval_on_selector_all("#axis-table tbody .words a", "links => links.map(link => link.hash)")
    return [tuple(map(int, row.split("/")[1:])) for row in rows]


def assert_no_markup(page):
    assert page.locator("img, main script").count() == 0


def test_it_opens_on_the_finding_and_the_heatmap_follows_the_layer(visit, store, report):
    page = visit(report)
    expect(page.locator("#headline")).to_have_text(queries.finding(store).headline)
    expect(page.locator("[data-chart=trend] svg")).to_contain_text("PCA axes (baseline)")
    expect(page.locator("[data-chart=grid] svg")).to_contain_text("Layer 3", timeout=20_000)
    page.click("#layer-picker [data-layer='1']")
    shown(page, "#overview/1")
    labels = page.locator("[data-chart=heatmap] .mark-text.role-mark").first.locator("text").all_text_contents()
    words = queries.heatmap(store, 1).filter(axis=1)["word"]
    assert sorted(label[:6] for label in labels) == sorted(word[:6] for word in words)
    assert_no_markup(page)
    page.locator("[data-chart=heatmap] .mark-rect.role-mark path").nth(1).click()
    expect(shown(page, "#axis/1/2").locator("#axis-place")).to_contain_text("Layer 1, axis 2")


def test_search_finds_words_in_any_script_and_labels(visit, store, report):
    page = visit(report)
    leaders = (
        "(SELECT layer, axis, word, lang FROM top_words UNION SELECT layer, axis, word, lang FROM language_top_words)"
    )
    for lang in ("en", "ja", "ar"):
        word = store.sql("SELECT word FROM top_words WHERE lang = $lang ORDER BY word", lang=lang)["word"][0]
        page.fill("#search", word.upper())
        expected = store.sql(f"SELECT DISTINCT layer, axis FROM {leaders} WHERE word = $word", word=word)
        assert sorted(table_rows(page)) == sorted(expected.rows())
        expect(page.locator("#axis-table mark").first).to_have_text(word)
        expect(page.locator("#table-status")).to_contain_text("30 top words")
    page.fill("#search", "ααα")
    expect(page.locator("#table-status")).to_contain_text("parts of words")
    assert table_rows(page)
    page.fill("#search", "<b>my")
    assert table_rows(page) == [(2, 3)]
    page.fill("#search", "<img src=x> absent")
    expect(page.locator("#table-status")).to_contain_text("0 axes for “<img src=x> absent”")
    assert_no_markup(page)


def test_the_table_filters_and_sorts_and_keeps_that_in_its_address(visit, store, report):
    def where(condition):
        return store.sql(f"SELECT layer, axis FROM axes WHERE {condition}").rows()

    page = visit(report, "#axes")
    assert table_rows(page) == where("true ORDER BY layer, axis")
    page.select_option("[name=kind]", "form")
    page.fill("[name=skew]", "8.5")
    page.click("th[data-column=skew] button")
    expected = where("kind = 'form' AND skew >= 8.5 ORDER BY round(skew, 4) DESC, layer, axis")
    assert table_rows(page) == expected != []
    page.reload()
    assert table_rows(shown(page)) == expected
    visit(report, "#axes?lang=ja&layer=2")
    assert table_rows(page) == where("top_lang = 'ja' AND layer = 2 ORDER BY axis") != []
    visit(report, "#axes?stability=0.9")
    assert table_rows(page) == where("stability >= 0.9 ORDER BY layer, axis") != []


def test_a_deep_link_shows_the_axis_with_its_words_marked(visit, store, report):
    page = visit(report, "#axis/2/3")
    top = queries.top(store, 2, 3, 10)
    assert any(MARKUP in sentence for sentence in top["sentence"])
    assert page.locator("#top-examples mark").all_text_contents() == top["word"].to_list()
    assert page.locator("#top-examples p").all_text_contents() == top["sentence"].to_list()
    expect(page.locator("#lower-examples li")).to_have_count(10)
    expect(page.locator("#axis-name .label")).to_have_text(LABEL)
    expect(page.locator("#axis-note")).to_have_text(MARKUP)
    expect(page.locator(".examples p[lang=ar]").first).to_have_css("direction", "rtl")
    expect(page.locator("[data-chart=distribution] .mark-rect.role-mark path")).to_have_count(40)
    expect(page.locator("#measures [data-column=stability]")).to_have_text("run icadb validate")
    assert_no_markup(page)
    expect(visit(report, "#axis/2/999").locator("#view-unknown")).to_be_visible()


def test_a_lineage_is_followed_by_click_and_by_keyboard(visit, store, report):
    born = store.sql("SELECT min(axis) FROM lineages WHERE layer = 1 AND last_layer = 3").item()
    first, second, third = (f"#axis/{layer}/{axis}" for layer, axis, *_ in queries.trace(store, 1, born).rows())
    page = visit(report, first)
    assert [link.get_attribute("href") for link in page.locator("#lineage a").all()] == [first, second, third]
    page.locator("#lineage a").nth(1).click()
    shown(page, second).keyboard.press("ArrowRight")
    shown(page, third).go_back()
    shown(page, second).keyboard.press("ArrowLeft")
    shown(page, first).keyboard.press("j")
    shown(page, f"#axis/1/{born + 1}").keyboard.press("/")
    page.keyboard.type("label")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(shown(page, "#axis/2/3").locator("#axis-name")).to_be_focused()


def test_the_sql_under_every_chart_runs_as_it_is(visit, store, report, icadb):
    page = visit(report, "#overview/2")
    visit(report, "#axis/2/3")
    assert page.locator("[data-chart]").count() == 10
    for chart in page.locator("[data-chart]").all():
        assert page.locator(f"[data-sql={chart.get_attribute('data-chart')}]").count() == 1
    for sql in page.locator(".sql code").all_text_contents():
        result = icadb("sql", "-w", store.layout.root, "--format", "csv", sql)
        assert result.exit_code == 0 and len(result.stdout.splitlines()) > 1, sql
    page.click("[data-sql=distribution] summary")
    page.click("[data-sql=distribution] button")
    expect(page.locator("[data-sql=distribution] button")).not_to_have_text("Copy")
    expect(page.locator("[data-sql=distribution] code")).to_contain_text("layer = 2 AND axis = 3")


def test_no_view_is_wider_than_a_phone(visit, report):
    page = visit(report, "#about")
    page.set_viewport_size({"width": 360, "height": 740})
    for fragment in ("#about", "#overview", "#axes", "#axis/2/3", "#layers"):
        assert visit(report, fragment).evaluate("document.documentElement.scrollWidth") <= 360, fragment
    expect(page.locator("#view-layers .chart svg")).to_have_count(6)


def test_one_layer_in_one_language_says_what_it_cannot_show(visit, tmp_path):
    store = planted_warehouse(tmp_path / "one", layers=(1,), langs=("en",))
    report = reports.write_report(store, tmp_path / "report.html", sentences=False)
    expect(visit(report).locator("#view-overview")).to_contain_text("needs a parallel corpus")
    expect(visit(report, "#layers").locator("#view-layers")).to_contain_text("Only layer 1 is fitted")
    expect(visit(report, "#axes").locator("[name=stability]")).to_be_disabled()
    page = visit(report, "#axis/1/1")
    expect(page.locator("#measures [data-column=translation_score]")).to_have_text("needs parallel text")
    expect(page.locator("#lower-examples mark")).to_have_count(10)


def test_the_explanation_shows_the_chosen_word(visit, store, tmp_path):
    text = f"𠮷, a{MARKUP} <i>"
    words = pl.DataFrame({"position": [1, 2], "word": ["𠮷", f"a{MARKUP}"], "char_start": [0, 3]})
    words = words.with_columns(char_end=pl.col("char_start") + pl.col("word").str.len_chars())
    axes = queries.axes(store).filter(axis=3).select("layer", "axis", "kind", "name", "label", rank=1, value=4.0)
    page = visit(reports.write_explanation(store, text, words.join(axes, how="cross"), tmp_path / "explain.html"))
    assert page.text_content("#text") == text
    page.locator("#text a").nth(1).click()
    expect(page.locator("[data-word]:visible h2")).to_have_text(f"a{MARKUP}")
    expect(page.locator("[data-word]:visible .label")).to_have_text(LABEL)
    expect(page.locator(".chart .mark-symbol.role-mark path")).to_have_count(6)
    assert_no_markup(page)


def test_the_comparison_shows_curves_and_matches(visit, store, tmp_path):
    page = visit(reports.write_comparison(queries.compare(store, store), tmp_path / "compare.html"))
    expect(page.locator("h1")).to_contain_text("48 of 48")
    expect(page.locator(".eyebrow")).to_contain_text(MARKUP)
    expect(page.locator(".chart svg")).to_have_count(2)
    expect(page.locator(".matches[open] tbody tr")).to_have_count(16)
    assert_no_markup(page)

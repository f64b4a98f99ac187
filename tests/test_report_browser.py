"""The report in a browser: finding an axis, understanding it, and getting back."""

import re

import pytest
from browsing import LABEL, MARKUP, UNSTABLE, assert_no_markup, shown, table_rows
from playwright.sync_api import expect

from icadb import queries, reports
from icadb.common.spelling import search_key
from icadb.warehouse.tables.measures import KINDS, MEASURES

pytest_plugins = ["browsing"]


@pytest.fixture
def store(marked_up):
    return marked_up


@pytest.fixture
def report(marked_up_report):
    return marked_up_report


def heatmap_links(page, mark):
    return page.locator(f"[data-chart=heatmap] [class*={mark}_marks] a")


def test_it_opens_on_the_finding_and_the_heatmap_follows_the_layer(visit, store, report):
    page = visit(report)
    expect(page.locator("#headline")).to_have_text(queries.finding(store).headline)
    expect(page.locator("[data-chart=trend] svg")).to_contain_text("PCA axes (baseline)")
    expect(page.locator("[data-chart=pairs] .mark-rect.role-mark path")).to_have_count(6, timeout=20_000)
    expect(page.locator("[data-chart=grid] svg")).to_contain_text("Axes of layer 3", timeout=20_000)
    page.click("#layer-picker [data-layer='1']")
    labels = heatmap_links(shown(page, "#overview/1"), "words").all_text_contents()
    words = queries.heatmap(store, 1).filter(axis=1)["word"]
    assert sorted(label[:6] for label in labels) == sorted(word[:6] for word in words)
    assert_no_markup(page)
    page.locator("[data-chart=heatmap] .mark-rect.role-mark path").nth(1).click()
    expect(shown(page, "#axis/1/2").locator("#axis-place")).to_contain_text("Layer 1, axis 2")


def test_a_heatmap_stars_unstable_axes_links_its_labels_and_offers_typical_axes(visit, store, report):
    page = visit(report, "#overview/2")
    expect(heatmap_links(page, "headings")).to_have_text(["1", "2*", "3", "4", "5"])
    expect(page.locator("[data-chart=heatmap]")).to_contain_text("* Unstable axis")
    expect(page.locator("#leading-axes .unstable")).to_have_count(1)
    page.click("#axes-picker [data-typical]")
    typical = reports.heatmap_chart(store, 2, typical=True).data.values
    numbers = sorted({cell["axis"] for cell in typical})
    assert len(numbers) == 5 and not set(numbers) & set(UNSTABLE)
    expect(heatmap_links(shown(page, "#overview/2/typical"), "headings")).to_have_text(list(map(str, numbers)))
    expect(page.locator("[data-chart=heatmap]")).not_to_contain_text("Unstable")
    heatmap_links(page, "headings").last.click(force=True)  # Playwright's own hit test misses links in SVG text
    shown(page, f"#axis/2/{numbers[-1]}").go_back()
    heatmap_links(shown(page, "#overview/2/typical"), "words").first.click(force=True)
    expect(page.locator("#search")).to_have_value(re.compile(f"^{typical[0]['word'][:6]}"))
    assert (2, numbers[0]) in table_rows(page)


def test_the_overview_explains_an_axis_and_every_term_leads_to_its_definition(visit, store, report):
    page = visit(report)
    layer, axis = map(int, page.get_attribute("#primer a[href^='#axis/']", "href").split("/")[1:])
    assert page.locator("#primer bdi").all_text_contents() == queries.top(store, layer, axis, 5)["word"].to_list()
    assert page.locator("#primer .term").all_text_contents() == ["axis", "ICA", "PCA", "skewness", "kind"]
    expect(page.locator("#view-overview .caption").first).to_contain_text(MEASURES["aligned_score"].definition)
    undefined = (
        "links => links.map(link => link.hash).filter(hash => !document.getElementById(`term-${hash.slice(7)}`))"
    )
    assert page.eval_on_selector_all("a.term", undefined) == []
    page.click("#primer .term:text('skewness')")
    expect(shown(page, "#about/skew").locator("#term-skew")).to_be_in_viewport()
    expect(page.locator("#term-skew")).to_contain_text(MEASURES["skew"].definition)
    assert page.locator("#term-kind code").all_text_contents() == [kind.rule for kind in KINDS.values()][:-1]
    lines = dict(zip(*(page.locator(f"#provenance {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))
    assert lines.items() >= {"Solver": "fast", "Seed": "0", "Components": "16 a layer"}.items() and lines["Precision"]
    expect(page.locator("#layer-table thead")).not_to_contain_text("Solver")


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
    expect(page.locator("#table-status")).to_contain_text("for “ααα”")
    expect(page.locator("#table-notices .caution")).to_contain_text("Showing words that contain it")
    assert table_rows(page)
    page.fill("#search", "<b>my")
    assert table_rows(page) == [(2, 3)]
    page.fill("#search", "<img src=x> absent")
    expect(page.locator("#table-status")).to_contain_text("0 axes for “<img src=x> absent”")
    assert_no_markup(page)


def test_search_folds_spellings_and_finds_pasted_headings(visit, store, report):
    page = visit(report, "#axes")

    def found(query):
        page.fill("#search", query)
        return table_rows(page)

    assert found("L'EAU") == found("ｌ’ｅａｕ") == found("l’eau") != []
    assert found("актер") == found("Актёр") != []
    expect(page.locator("#table-notices")).to_be_empty()
    assert found("日曜") == found("日曜日") != []
    expect(page.locator("#table-notices")).to_contain_text("No axis has the word “日曜日”. Showing “日曜” instead.")
    assert found("日曜の朝ごはん") == []
    for axis, name in store.sql("SELECT axis, name FROM axes WHERE layer = 2 AND axis < 14 ORDER BY axis").rows():
        assert (2, axis) in found(name) and (2, axis) in found(name.split()[0]), name
    assert found("Layer 3, axis 12 mixed") == [(3, 12)]
    words = ["Straße", "ΟΔΟΣ", "İstanbul", "ЁЛКА", "е\u0308ж", "ｶﾞｲﾄﾞ", "aujourd´hui", "ﬁn"]
    folded = page.evaluate("async words => words.map((await import('icadb/search.js')).fold)", words)
    assert folded == [search_key(word) for word in words]  # as icadb word folds


def test_escape_ends_a_search_and_a_search_shows_its_best_rows(visit, report):
    page = visit(report, "#axes")
    page.evaluate("scrollTo(0, 900)")
    page.keyboard.press("/")
    page.keyboard.type("a")
    expect(page.locator("#axis-table tbody tr").first).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    page.keyboard.type("bsent")
    assert table_rows(page) == []
    page.keyboard.press("Escape")
    assert len(table_rows(page)) == 48 and page.url.endswith("#axes")


def test_a_wrong_value_in_the_address_is_named_and_left_out(visit, report):
    page = visit(report, "#axes?kind=verb&layer=2&skew=high&sort=x&colour=red&page=0")
    assert table_rows(page) == [(2, axis) for axis in range(1, 17)]
    notices = page.locator("#table-notices p")
    expect(notices).to_contain_text(["kind=verb", "skew=high", "sort=x", "colour=red", "page=0"])
    expect(notices.first).to_contain_text("the choices are language, position")


def test_the_way_back_leads_to_the_same_place(visit, report):
    def leave_by(link):
        link.evaluate("link => link.scrollIntoView({block: 'center'})")
        top = page.evaluate("scrollY")
        link.click()
        expect(page.locator("#axis-name")).to_be_focused()
        assert page.evaluate("scrollY") == 0 < top
        return top

    table = "#axes?skew=0&sort=-kurtosis"
    page = visit(report, table)
    link = page.locator("#axis-table tbody tr").nth(30).locator("a").first
    for go_back in (page.go_back, lambda: page.click("#to-table"), lambda: page.click(".bar [data-view=axes]")):
        top = leave_by(link)
        go_back()
        expect(link).to_be_focused()
        assert shown(page, table).evaluate("scrollY") == top
    link = visit(report, "#overview/2").locator("#leading-axes a").last
    top = leave_by(link)
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == top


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
    names = store.sql("SELECT name FROM axes WHERE top_lang = 'ja' AND layer = 2 ORDER BY axis")["name"]
    expect(page.locator("#axis-table td.words b")).to_contain_text(names.to_list())
    visit(report, "#axes?stability=0.9")
    assert table_rows(page) == where("stability >= 0.9 ORDER BY layer, axis") != []
    assert table_rows(visit(report, "#axes?effect=0.5&context=3&sort=-effect")) == [(2, 3), (2, 2)]
    expect(visit(report, "#axes").locator("#axis-table .starred")).to_have_text(list(map(str, UNSTABLE)))


def test_a_deep_link_shows_the_axis_with_its_words_marked(visit, store, report):
    page = visit(report, "#axis/2/3")
    top = queries.top(store, 2, 3, 10)
    assert any(MARKUP in sentence for sentence in top["sentence"])
    assert page.locator("#top-examples mark").all_text_contents() == top["word"].to_list()
    passages = page.locator("#top-examples p").all_text_contents()
    assert all(passage.strip("…") in sentence for passage, sentence in zip(passages, top["sentence"], strict=True))
    expect(page.locator("#lower-examples li")).to_have_count(10)
    expect(page.locator("#axis-name .label")).to_have_text(LABEL)
    expect(page.locator("#axis-note")).to_have_text(MARKUP)
    expect(page.locator(".examples p[lang=ar]").first).to_have_css("direction", "rtl")
    expect(page.locator("[data-chart=distribution] .mark-rect.role-mark path")).to_have_count(40)
    assert_no_markup(page)
    expect(visit(report, "#axis/2/999").locator("#view-unknown")).to_be_visible()


def test_an_axis_shows_its_evidence(visit, store, report):
    page = visit(report, "#axis/2/2")
    for column, text in {"stability": "0.50", "effect": "0.50", "effect_control": "0.01", "context": "2.00"}.items():
        expect(page.locator(f"dd[data-column={column}]")).to_have_text(text)
    expect(page.locator("#axis-unstable")).to_be_visible()
    expect(page.locator("#effects td")).to_have_text(["All", "8", "0.50 0.10 to 2.00", "0.01", "0.00"])
    expect(page.locator("#outputs dd")).to_have_text(MARKUP)
    axis = store.sql("SELECT min(axis) FROM axes WHERE layer = 3 AND kind = 'meaning'").item()
    pairs = store.sql(f"SELECT word, other_word FROM axis_translations WHERE layer = 3 AND axis = {axis} ORDER BY rank")
    visit(report, f"#axis/3/{axis}")
    assert (
        page.locator("#translations bdi").all_text_contents() == [word for pair in pairs.rows() for word in pair] != []
    )
    expect(page.locator("dd[data-column=effect]")).to_have_text(MEASURES["effect"].needs)
    expect(page.locator("#axis-unstable:visible, #effects:visible, #outputs:visible")).to_have_count(0)
    assert_no_markup(page)


def test_a_correlation_stands_between_the_two_axes_that_it_links(visit, store, report):
    weak = store.sql(
        "SELECT axis, correlation FROM axis_links WHERE layer = 1 AND abs(correlation) < 0.5 ORDER BY axis"
    )
    axis, correlation = weak.row(0)
    strip = visit(report, f"#axis/1/{axis}").locator("#lineage li")
    expect(strip).to_have_class(["box", "link weak", "box"])
    assert float(strip.nth(1).text_content().replace("−", "-")) == pytest.approx(correlation, abs=0.006)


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
    assert page.locator("[data-chart]").count() == 13
    for chart in page.locator("[data-chart]").all():
        assert page.locator(f"[data-sql={chart.get_attribute('data-chart')}]").count() == 1
    for sql in page.locator(".sql code").all_text_contents():
        result = icadb("sql", "-w", store.layout.root, "--format", "csv", sql)
        assert result.exit_code == 0 and len(result.stdout.splitlines()) > 1, sql
    page.click("[data-sql=distribution] summary")
    code, button = (page.locator(f"[data-sql=distribution] {tag}").bounding_box() for tag in ("pre", "button"))
    assert button["y"] >= code["y"] + code["height"]
    page.click("[data-sql=distribution] button")
    expect(page.locator("[data-sql=distribution] button")).not_to_have_text("Copy")
    expect(page.locator("[data-sql=distribution] code")).to_contain_text("layer = 2 AND axis = 3")

"""Fixtures that open pages in headless Chromium. A test also fails on a network request or a console message.

PYTEST_DONT_REWRITE, since the tests import this before they name it as a plugin.
"""

import os
import shutil

import polars as pl
import pytest
from planted import ALPHABETS, planted_warehouse
from playwright.sync_api import sync_playwright

from icadb import queries, reports
from icadb.warehouse.checks import current_dataset
from icadb.warehouse.draft import Draft
from icadb.warehouse.writer import writing

# Markup, template syntax, a Vega expression's quotes, and a character that takes two UTF-16 units.
MARKUP = "</script><!--<img/src=x>{{7}}'\"&amp;$layer𠮷"
LABEL = "<b>my</b> </script> label"
UNSTABLE = [2, 7]  # at layer 2
PHONE = {"width": 390, "height": 740}
_REAL_WORDS = {"en": "l’eau", "ja": "日曜", "ar": "актёр"}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("needs chromium on PATH")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_context(has_touch=True).new_page()


@pytest.fixture
def visit(tab):
    """visit(path, fragment) waits until that view is drawn, and returns the page."""
    tab.goto("about:blank")
    tab.set_viewport_size({"width": 1280, "height": 900})
    tab.emulate_media(media="null", color_scheme="light")
    tab.set_default_timeout(20_000)
    problems = []
    listeners = {
        "console": lambda message: problems.append(message.text),
        "pageerror": lambda error: problems.append(str(error)),
        "request": lambda request: request.is_navigation_request() or problems.append(request.url[:80]),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def visit(path, fragment=""):
        tab.goto(path.as_uri() + fragment)
        return shown(tab) if tab.locator("[data-chart]").count() else tab

    yield visit
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not problems, problems


@pytest.fixture(scope="session")
def marked_up(tmp_path_factory):
    """A warehouse with markup in its words, Japanese and Arabic; with a label, unstable axes and effects."""
    folder = tmp_path_factory.mktemp("markup")
    store = planted_warehouse(folder, langs=("en", "ja", "ar"), model=f"m{MARKUP}", decorate=_decorated)
    queries.label(store, 2, 3, LABEL, note=MARKUP)
    axes = pl.DataFrame({"layer": 2, "axis": range(1, 17)})
    with writing(folder, "ablate") as writer:
        grades = Draft.about_layer(writer.layout, "stability", 2)
        grades.write("axis_stability", axes.with_columns(stability=1 - 0.5 * pl.col("axis").is_in(UNSTABLE)))
        effects = Draft.about_layer(writer.layout, "effects", 2)
        losses = axes.head(4).with_columns(effect=pl.col("axis") / 4, effect_control=0.01)
        effects.write("axis_summaries", losses.with_columns(context="axis"))
        details = {"n": 8, "score": 5.0, "effect_low": 0.1, "effect_high": 2.0, "side_effect": 0.0}
        effects.write("axis_effects", losses.with_columns(**details, lang=None, to_lang=None))
        token = {"direction": pl.lit("promotes"), "rank": 1, "token": pl.lit(MARKUP), "logit_change": 1.0}
        effects.write("axis_outputs", axes.head(4).with_columns(**token))
        writer.publish(current_dataset(writer.layout, writer.manifest), grades, effects)
    return store


@pytest.fixture(scope="session")
def marked_up_report(marked_up, tmp_path_factory):
    return reports.write_report(marked_up, tmp_path_factory.mktemp("pages") / "report.html")


def _decorated(word):
    if word.endswith("βββ"):
        return next(real for lang, real in _REAL_WORDS.items() if word[0] in ALPHABETS[lang])
    return word + MARKUP if word[0] in "abc" else word


def shown(page, fragment=None):
    page.wait_for_function("at => document.body.dataset.shown === (at ?? location.hash)", arg=fragment)
    return page


def table_rows(page):
    rows = page.eval_on_selector_all("#axis-table tbody .words a", "links => links.map(link => link.hash)")
    return [tuple(map(int, row.split("/")[1:])) for row in rows]


def assert_no_markup(page):
    assert page.locator("img, main script").count() == 0


def assert_on_screen(page, selector):
    """Something matches, and every match lies between the window's sides."""
    sides = page.eval_on_selector_all(selector, "all => all.map(one => one.getBoundingClientRect().toJSON())")
    assert sides and all(side["width"] > 0 and side["left"] >= 0 and side["right"] <= PHONE["width"] for side in sides)

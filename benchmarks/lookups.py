"""Times what users call on a finished warehouse: SQL, Python, the command line and the page."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import ICADB, median_seconds, print_table, run

from icadb import queries
from icadb.warehouse import Warehouse


def time_lookups(folder: Path, report: Path) -> None:
    store = Warehouse(folder)
    layer = store.fitted_layers[len(store.fitted_layers) * 3 // 5]
    word = store.sql("SELECT word FROM words GROUP BY word ORDER BY abs(count(*) - 10), word LIMIT 1").item()
    one_axis = f"FROM scores WHERE layer = {layer} AND axis = 1"
    top_ten = f"SELECT word, lang, sentence, value {one_axis} ORDER BY value DESC LIMIT 10"
    one_word = "SELECT layer, axis, avg(value) FROM scores WHERE word = $word GROUP BY ALL"
    shell = [sys.executable, "-m", "duckdb_cli", store.layout.catalog]
    actions: dict[str, Callable[[], object]] = {
        "SQL: top ten of one axis from `scores`": lambda: store.sql(top_ten),
        "the same through `duckdb`, start-up included": lambda: run(*shell, top_ten),
        "SQL: one word's axes, all layers, from `scores`": lambda: store.sql(one_word, word=word),
        "`queries.top`": lambda: queries.top(store, layer, 1),
        "`queries.word`": lambda: queries.word(store, word),
        "`queries.trace`": lambda: queries.trace(store, layer, 1),
        "`queries.axes`": lambda: queries.axes(store),
        "`icadb --help`": lambda: run(ICADB, "--help"),
    }
    for command in (["info"], ["top", layer, 1], ["word", word], ["trace", layer, 1], ["sql", top_ten], ["report"]):
        actions[f"`icadb {command[0]}`"] = lambda command=command: run(ICADB, *command, "-w", folder)  # type: ignore[misc]
    rows = [(name, median_seconds(action)) for name, action in actions.items()]
    n_scores = store.provenance["n_words"] * store.sql("SELECT sum(n_axes)::BIGINT FROM layers").item()
    print_table(
        f"Look-ups on {n_scores:,} scores", ["action", "seconds"], [*rows, *_page(report, store.fitted_layers[1])]
    )
    size = sum(file.stat().st_size for file in (store.layout.parquet / "scores").iterdir())
    print(f"\n{size / n_scores:.3f} bytes a score. The report is {report.stat().st_size / 1e6:.1f} MB.")


def _page(report: Path, layer: int) -> Iterator[tuple[str, float]]:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        return
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(report.resolve().as_uri())
        page.wait_for_selector("[data-chart=grid] svg")
        yield (
            "page: open until usable",
            page.evaluate("performance.getEntriesByName('icadb:usable')[0].startTime") / 1e3,
        )
        for name, views in (("layer", [f"#overview/{layer}"]), ("axis", [f"#axis/{layer}/{n}" for n in (1, 9, 5)])):
            for view in views:
                page.evaluate("view => { location.hash = view }", view)
                page.wait_for_function("() => document.body.dataset.shown === location.hash")
            durations = page.evaluate("performance.getEntriesByName('icadb:view').map(entry => entry.duration)")
            yield f"page: change {name}, slowest", max(durations[-len(views) :]) / 1e3

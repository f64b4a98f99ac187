"""Times what users call on a finished warehouse: SQL, Python, the command line and the page."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from timing import ICADB, median_seconds, print_table, run

from icadb import queries, reports
from icadb.ingest import explain
from icadb.interventions import steer, why
from icadb.warehouse import Warehouse

TEXT = "She sat on the river bank."


class Times(NamedTuple):
    command: float | None
    python: float | None  # in a warm process, on an open `Warehouse`


def time_lookups(folder: Path, lang: str = "en", text: str = TEXT) -> dict[str, Times]:
    store = Warehouse(folder)
    layer = store.fitted_layers[len(store.fitted_layers) * 3 // 5]
    word = store.sql("SELECT word FROM words GROUP BY word ORDER BY abs(count(*) - 10), word LIMIT 1").item()
    one_axis = f"FROM scores WHERE layer = {layer} AND axis = 1"
    top_ten = f"SELECT word, lang, sentence, value {one_axis} ORDER BY value DESC LIMIT 10"
    one_word = "SELECT layer, axis, avg(value) FROM scores WHERE word = $word GROUP BY ALL"
    figure, page = folder.with_suffix(".pdf"), folder.with_suffix(".html")
    long_words, last_word = "length(word) > 7", text.split()[-1].rstrip(".")
    masked = text.replace(last_word, "[MASK]")
    twins: list[tuple[str, list[object], Callable[[], object]]] = [
        ("sql: an axis's top ten from `scores`", ["sql", top_ten], partial(store.sql, top_ten)),
        (
            "sql: a word's axes from `scores`",
            ["sql", one_word.replace("$word", f"$${word}$$")],
            partial(store.sql, one_word, word=word),
        ),
        ("info", ["info"], partial(queries.info, store)),
        ("top", ["top", layer, 1], partial(queries.top, store, layer, 1)),
        ("word", ["word", word], partial(queries.word, store, word)),
        ("trace", ["trace", layer, 1], partial(queries.trace, store, layer, 1)),
        ("label", ["label", layer, 1, "timed"], partial(queries.label, store, layer, 1, "")),
        ("report", ["report"], partial(queries.finding, store)),
        ("report --html", ["report", "--out", page], partial(reports.write_report, store, page)),
        ("figure", ["figure", "grid", "--out", figure], lambda: reports.save_figure(reports.grid_chart(store), figure)),
        (
            "probe, one layer",
            ["probe", long_words, "--layers", layer],
            partial(queries.probe, store, long_words, layers=layer),
        ),
        ("explain", ["explain", text, "--lang", lang], partial(explain, store, text, lang)),
        (
            "steer",
            ["steer", masked, "--lang", lang, "--layer", layer, "--ablate", 1],
            partial(steer, store, masked, lang, layer, ablate=1),
        ),
        ("why", ["why", text, "--lang", lang, "--word", last_word], partial(why, store, text, lang, last_word)),
    ]
    times = {
        name: Times(_process_seconds(ICADB, *command, "-w", folder), median_seconds(twin))
        for name, command, twin in twins
    }
    compare = _process_seconds(ICADB, "compare", folder, folder, "--layers", layer)
    scan = queries.scan_scores(store).filter(layer=layer, axis=1).top_k(10, by="value")
    shell = _process_seconds(sys.executable, "-m", "duckdb_cli", store.layout.catalog, top_ten)
    return times | {
        "compare, one layer": Times(compare, median_seconds(partial(queries.compare, store, store, layer))),
        "`scan_scores`: the top ten": Times(None, median_seconds(scan.collect)),
        "`score_matrix`": Times(None, median_seconds(partial(queries.score_matrix, store, layer))),
        "--help": Times(_process_seconds(ICADB, "--help"), None),
        "shell: the top ten": Times(shell, None),
        **{name: Times(seconds, None) for name, seconds in _page(page, store.fitted_layers[1])},
    }


def print_lookups(folder: Path) -> None:
    store, times = Warehouse(folder), time_lookups(folder)
    n_scores = store.provenance["n_words"] * store.sql("SELECT sum(n_axes)::BIGINT FROM layers").item()
    rows = ((name, *both) for name, both in times.items())
    print_table(f"Seconds, on {n_scores:,} scores", ["action", "command", "Python"], rows)
    size = sum(file.stat().st_size for file in (store.layout.parquet / "scores").iterdir())
    report_size = folder.with_suffix(".html").stat().st_size
    print(f"\n{size / n_scores:.3f} bytes a score. The report is {report_size / 1e6:.1f} MB.")


def _process_seconds(*command: object) -> float:
    return median(run(*command).seconds for _ in range(3))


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

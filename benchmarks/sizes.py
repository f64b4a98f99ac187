"""Times every command and its Python twin at three sizes, on a model and languages that nothing was tuned to."""

import shutil
from collections.abc import Callable
from pathlib import Path

from lookups import Times, time_lookups
from timing import ICADB, median_seconds, print_table, run

from icadb.analysis import apply, ica, validate
from icadb.ingest import ingest
from icadb.interventions import ablate
from icadb.queries import export_fit
from icadb.warehouse import Warehouse

MODEL, LAYERS, LAYER = "google-bert/bert-base-multilingual-cased", "1-2", 2
FIVE_OTHERS = "es,pl,tr,hi,zh"
LANG, TEXT = "es", "Ella se sentó junto al río."
LIMIT = ("--memory-limit", "3GB")


def time_sizes(corpora: list[Path], work: Path, quick: bool) -> None:
    sizes = [(FIVE_OTHERS, 27)] if quick else [(FIVE_OTHERS, 27), (FIVE_OTHERS, 1024), (None, None)]
    for langs, sentences in sizes:
        folder = work / "sizes"
        shutil.rmtree(folder, ignore_errors=True)
        times, peaks = _time_jobs(folder, corpora, langs, sentences)
        times |= time_lookups(folder / "commands", LANG, TEXT)
        n_words = Warehouse(folder / "commands").provenance["n_words"]
        rows = ((name, *both, peaks.get(name)) for name, both in times.items())
        print_table(f"Seconds, on {n_words:,} words", ["action", "command", "Python", "command's peak GB"], rows)
        shutil.rmtree(folder)


def _time_jobs(
    folder: Path, corpora: list[Path], langs: str | None, sentences: int | None
) -> tuple[dict[str, Times], dict[str, float]]:
    """The work that writes. Commands run under a memory limit, and Python without, in a warehouse of its own."""
    ours, twin = folder / "commands", folder / "python"
    some = ["--langs", langs, "--sentences", sentences] if langs else []
    ingesting = ["ingest", *corpora, *some, "--model", MODEL, "--layers", LAYERS, *LIMIT]
    fitting = ["ica", "--starts", 1, *LIMIT]

    def ingest_twin() -> object:
        return ingest(twin, corpora, langs=langs, sentences=sentences, model=MODEL, layers=LAYERS)

    jobs: dict[str, tuple[list[object], Callable[[], object]]] = {
        "ingest, two layers": (ingesting, ingest_twin),
        "ingest, repeated": (ingesting, ingest_twin),
        "ica --starts 1, two layers": (fitting, lambda: ica(twin, starts=1)),
        "ica, repeated": (fitting, lambda: ica(twin, starts=1)),
        "validate, one layer and restart": (
            ["validate", "--layers", LAYER, "--restarts", 1, *LIMIT],
            lambda: validate(twin, layers=LAYER, restarts=1),
        ),
        "apply, one layer": (
            ["apply", ours, "--layers", LAYER, "--fit", "applied", *LIMIT],
            lambda: apply(twin, twin, layers=LAYER, fit="applied"),
        ),
        "ablate, four axes": (
            ["ablate", "--layers", LAYER, "--axes", "1-4"],
            lambda: ablate(twin, layers=LAYER, axes="1-4"),
        ),
        "export": (["export", folder / "export"], lambda: export_fit(twin, folder / "python-export")),
    }
    in_python = {name: median_seconds(call, repeats=1) for name, (_, call) in jobs.items()}
    shutil.rmtree(twin)  # two warehouses of a million words would need 30 GB
    runs = {name: run(ICADB, *command, "-w", ours) for name, (command, _) in jobs.items()}
    times = {name: Times(runs[name].seconds, in_python[name]) for name in jobs}
    return times, {name: done.peak_gb for name, done in runs.items()}

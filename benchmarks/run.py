"""Runs icadb beside its peers and prints the figures of docs/performance.md. Keep the machine otherwise idle."""

import argparse
import json
import math
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lookups import time_lookups
from peers import Contest, agreement, equal_quality, product_ceiling, race
from timing import ICADB, Run, print_table, run

from icadb.warehouse import Warehouse

XLMR, MBERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"
SECTIONS = ("reference", "untuned", "scale")


class Case(NamedTuple):
    name: str
    model: str
    langs: str
    sentences: int
    layer: int
    n_axes: int | None = None


FIVE = "en,fr,de,ru,ja"
UNTUNED = [
    Case("XLM-R, layer 1", XLMR, FIVE, 150, 1),
    Case("XLM-R, layer 12", XLMR, FIVE, 150, 12),
    Case("mBERT, layer 4", MBERT, FIVE, 150, 4),
    Case("GPT-2, layer 4", "openai-community/gpt2", "en", 700, 4),
    Case("BART, layer 3", "facebook/bart-large-mnli", "en", 700, 3),
    Case("Japanese alone, layer 3", XLMR, "ja", 500, 3),
    Case("3,000 words, layer 6", XLMR, FIVE, 27, 6),
    Case("64 axes, layer 5", XLMR, FIVE, 200, 5, 64),
]


def pipeline(folder: Path, ingest: list[object], layers: str, *limit: str) -> dict[str, Run]:
    """ingest, ica and report from nothing, each timed as a whole process."""
    shutil.rmtree(folder, ignore_errors=True)
    steps = {
        "ingest": ["ingest", *ingest, "--model", XLMR],
        "ica": ["ica", "--layers", layers],
        "report": ["report", "--out", folder.with_suffix(".html")],
    }
    runs = {name: run(ICADB, *step, "-w", folder, *limit) for name, step in steps.items()}
    n_words = Warehouse(folder).provenance["n_words"]
    print_table(
        f"{folder.name}: {n_words:,} words, layers {layers}",
        ["command", "seconds", "peak GB", "microseconds a word"],
        ((name, step.seconds, step.peak_gb, step.seconds / n_words * 1e6) for name, step in runs.items()),
    )
    return runs


def time_validation(folder: Path, layer: int, *limit: str) -> None:
    checked = run(ICADB, "validate", "--layers", layer, "--restarts", 1, "-w", folder, *limit)
    print(f"\nValidating one layer with one restart takes {checked.seconds:.1f} s and {checked.peak_gb:.2f} GB.")


def reference(options: argparse.Namespace) -> None:
    folder = options.work / ("quick" if options.quick else "reference")
    runs = pipeline(folder, [options.corpus, "--sentences", 64 if options.quick else 1024], "1-12")
    time_lookups(folder, folder.with_suffix(".html"))
    time_validation(folder, 8)
    textbook = json.loads(run(sys.executable, Path(__file__).with_name("textbook_encoding.py"), folder).stdout)
    encoding = runs["ingest"].seconds
    print(f"\nTextbook encoding takes {textbook['seconds']:.0f} s: icadb is {textbook['seconds'] / encoding:.1f}x.")
    print(f"Its products alone take {textbook['operations'] / product_ceiling():.0f} s at the float32 ceiling.")
    fastica = race(Contest(folder, 8), options.icalens, options.peer_seconds)
    theirs, ours = textbook["seconds"] + 12 * fastica, sum(step.seconds for step in runs.values())
    print(f"End to end: {ours:.0f} s against {theirs:.0f} s (encoding and 12 such fits), {theirs / ours:.1f}x.")


def untuned(options: argparse.Namespace) -> None:
    from icadb.ingest import ingest

    def rows() -> Iterator[tuple[object, ...]]:
        for number, case in enumerate(UNTUNED[-2:] if options.quick else UNTUNED):
            folder = options.work / f"untuned-{number}{'-quick' * options.quick}"
            ingest(
                folder, options.corpus, model=case.model, langs=case.langs, sentences=case.sentences, layers=case.layer
            )
            contest = Contest(folder, case.layer, case.n_axes)
            ours, theirs = contest.fit("icadb"), contest.fit("scikit-learn")
            ceiling = agreement(theirs.scores, contest.second_seed())
            yield (
                *(case.name, contest.n_words, contest.n_axes, ours.seconds, theirs.seconds / ours.seconds),
                *(ours.contrast / theirs.contrast, agreement(theirs.scores, ours.scores), ceiling),
                equal_quality(ours, theirs, ceiling),
            )

    header = ["input", "words", "axes", "seconds", "x scikit-learn", "contrast ratio", "agreement", "second seed"]
    print_table("Other input", [*header, "equal quality"], rows())


def scale(options: argparse.Namespace) -> None:
    if not options.more:
        print("\nThe scale section needs --more.")
        return
    lines = ["--sentences", 32] if options.quick else []
    for name, corpus in (
        ("scale-reference", [options.corpus, *(lines or ["--sentences", 1024])]),
        ("scale-large", [options.corpus, options.more, *lines]),
    ):
        pipeline(options.work / name, [*corpus, "--layers", "0-2"], "0-2", "--memory-limit", "3GB")
    time_lookups(options.work / "scale-large", options.work / "scale-large.html")
    time_validation(options.work / "scale-large", 2, "--memory-limit", "3GB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with NTREX-128's en, fr, de, ru and ja files")
    parser.add_argument("--more", type=Path, help="a folder with further NTREX-128 languages, for the scale section")
    parser.add_argument("--only", choices=SECTIONS, help="run one section")
    parser.add_argument("--quick", action="store_true", help="small inputs: a check of the harness, not a result")
    parser.add_argument("--icalens", metavar="PYTHON", help="the interpreter of an environment that has icalens")
    parser.add_argument("--peer-seconds", type=float, default=math.inf, help="stop Picard and ICA Lens after this long")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="where the warehouses go")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for section in (reference, untuned, scale):
        if arguments.only in (None, section.__name__):
            section(arguments)

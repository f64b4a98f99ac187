"""Runs icadb beside its peers and prints the figures of docs/performance.md. Keep the machine otherwise idle.

Sections keep their warehouses and figures in --work, so they can be run one at a time. Each run ends
with the table of targets, filled in as far as they have been measured.
"""

import argparse
import json
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import targets
from fit_once import contrast
from lookups import print_lookups
from peers import Contest, agreement, equal_quality, race
from sizes import time_sizes
from targets import Figures
from timing import ICADB, Run, print_table, run

from icadb.queries import embedding_matrix
from icadb.warehouse import Warehouse

XLMR, MBERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"
HERE = Path(__file__).parent
LAYER, SOME_LAYERS, N_SOME_LAYERS = 8, "6-8", 3
THREAD_SETTINGS = {
    "icadb's default": {},
    "the libraries' own spinning": {"GOMP_SPINCOUNT": "300000", "OPENBLAS_THREAD_TIMEOUT": "28"},
    "one thread": dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
}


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


def reference_folder(options: argparse.Namespace) -> Path:
    folder = options.warehouse or options.work / "reference"
    if not folder.exists():
        raise SystemExit(f"{folder} does not exist. Run the section `pipeline` first, or give --warehouse.")
    return folder


def pipeline(options: argparse.Namespace) -> Figures:
    """ingest, ica with one start, and report from nothing, each timed as a whole process."""
    folder = options.work / "reference"
    shutil.rmtree(folder, ignore_errors=True)
    steps = {
        "ingest": ["ingest", options.corpus, "--sentences", 32 if options.quick else 1024, "--model", XLMR],
        "ica": ["ica", "--starts", 1],
        "report": ["report", "--out", folder.with_suffix(".html")],
    }
    runs = {name: run(ICADB, *step, "-w", folder) for name, step in steps.items()}
    rows = ((name, step.seconds, step.peak_gb) for name, step in runs.items())
    print_table("The reference workload", ["command", "seconds", "peak GB"], rows)
    solving = Warehouse(folder).sql("SELECT sum(seconds)::DOUBLE FROM layers").item()
    return {name: step.seconds for name, step in runs.items()} | {"solving": solving}


def encoding(options: argparse.Namespace) -> Figures:
    folder = reference_folder(options)
    textbook = json.loads(run(sys.executable, HERE / "textbook_encoding.py", folder).stdout)
    rate = float(run(sys.executable, HERE / "product_rate.py", Warehouse(folder).provenance["precision"]).stdout)
    print(f"\nProducts at the encoder's precision reach {rate / 1e9:.0f} GFLOP/s.")
    return {"textbook": textbook["seconds"], "products": textbook["operations"] / rate}


def solver(options: argparse.Namespace) -> Figures:
    contest = Contest(reference_folder(options), LAYER, options.work)
    return race(contest, options.icalens, options.second_seed)


def two_starts(options: argparse.Namespace) -> Figures:
    plain = fit_again(ICADB, reference_folder(options), SOME_LAYERS, "--fit", "timed")
    figures = {"plain": plain.seconds / N_SOME_LAYERS}
    print(f"\nA layer of plain `ica` takes {figures['plain']:.1f} s and {plain.peak_gb:.2f} GB.")
    if options.earlier:
        figures["earlier"] = fit_again(*options.earlier, SOME_LAYERS).seconds / N_SOME_LAYERS
    return figures


def fit_again(program: Path, folder: Path, layers: object, *options: object, **settings: str) -> Run:
    """Under a new seed, or the command would find its work done."""
    seed = secrets.randbits(32)
    return run(program, "ica", "-w", folder, "--layers", layers, "--seed", seed, "--overwrite", *options, **settings)


def threads(options: argparse.Namespace) -> Figures:
    def seconds(name: str) -> float:
        arguments = reference_folder(options), LAYER, "--fit", "threads", "--starts", 1
        return fit_again(ICADB, *arguments, **THREAD_SETTINGS[name]).seconds

    default, spinning, _ = THREAD_SETTINGS
    # The lesser of two runs, because the target is as small as the noise of one.
    rounds = [{name: seconds(name) for name in (default, spinning)} for _ in range(2)]
    idle = {name: min(times[name] for times in rounds) for name in rounds[0]}
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            busy = {name: seconds(name) for name in THREAD_SETTINGS}
        finally:
            other.kill()
    rows = ((name, idle.get(name), busy[name]) for name in THREAD_SETTINGS)
    print_table("Seconds for `ica --starts 1` of one layer", ["threads", "idle", "beside one busy process"], rows)
    return {"idle": idle[default], "idle_best": idle[spinning], "busy": busy[default], "busy_best": min(busy.values())}


def consensus(options: argparse.Namespace) -> None:
    from icadb.analysis import Settings, decompose_array
    from icadb.lens.matching import correlate, match_axes

    vectors = embedding_matrix(reference_folder(options), LAYER)

    def rows() -> Iterator[tuple[object, ...]]:
        for starts in (1, 3, 8):
            first, second = (decompose_array(vectors, Settings(seed=seed, starts=starts)).scores for seed in (0, 1))
            matches = match_axes(correlate([(first, second)]))
            yield starts, float((abs(matches.correlations) > 0.9).mean()), contrast(first)

    print_table("Two unrelated runs", ["starts", "share of axes matched above 0.9", "contrast"], rows())


def lookups(options: argparse.Namespace) -> None:
    print_lookups(reference_folder(options))


def ablation(options: argparse.Namespace) -> None:
    print(f"\n## Ablation\n\n{run(sys.executable, HERE / 'ablate.py', reference_folder(options)).stdout}")


def untuned(options: argparse.Namespace) -> None:
    from icadb.ingest import ingest

    def rows() -> Iterator[tuple[object, ...]]:
        for number, case in enumerate(UNTUNED[-2:] if options.quick else UNTUNED):
            folder = options.work / f"untuned-{number}"
            ingest(
                folder, options.corpus, model=case.model, langs=case.langs, sentences=case.sentences, layers=case.layer
            )
            contest = Contest(folder, case.layer, options.work, case.n_axes)
            ours, theirs = contest.fit("icadb"), contest.fit("scikit-learn")
            ceiling = agreement(theirs.scores, contest.second_seed())
            yield (
                *(case.name, contest.n_words, contest.n_axes, ours.seconds, theirs.seconds / ours.seconds),
                *(ours.contrast / theirs.contrast, agreement(theirs.scores, ours.scores), ceiling),
                equal_quality(ours, theirs, ceiling),
            )

    header = ["input", "words", "axes", "seconds", "x scikit-learn", "contrast ratio", "agreement", "second seed"]
    print_table("Other input", [*header, "equal quality"], rows())


def sizes(options: argparse.Namespace) -> None:
    if not options.more:
        print("\nThe section `sizes` needs --more.")
        return
    time_sizes([options.corpus, options.more], options.work, options.quick)


SECTIONS = {
    section.__name__: section
    for section in (
        pipeline,
        solver,
        encoding,
        two_starts,
        threads,
        ablation,
        consensus,
        lookups,
        untuned,
        sizes,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with NTREX-128's en, fr, de, ru and ja files")
    parser.add_argument("--only", nargs="*", choices=SECTIONS, default=SECTIONS, help="these sections; none: the table")
    parser.add_argument("--warehouse", type=Path, help="a fitted reference warehouse, in place of the pipeline's")
    parser.add_argument("--more", type=Path, help="a folder with further NTREX-128 languages, for the section sizes")
    parser.add_argument(
        "--earlier",
        nargs=2,
        type=Path,
        metavar=("PROGRAM", "WAREHOUSE"),
        help="an earlier release's icadb command, and a reference warehouse of its own, which is refitted",
    )
    parser.add_argument("--second-seed", action="store_true", help="run scikit-learn again, for the bar of agreement")
    parser.add_argument("--icalens", metavar="PYTHON", help="the interpreter of an environment that has icalens")
    parser.add_argument("--quick", action="store_true", help="small inputs: a check of the harness, not a result")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"), help="where warehouses and figures go")
    arguments = parser.parse_args()
    arguments.work /= "quick" if arguments.quick else ""
    arguments.work.mkdir(parents=True, exist_ok=True)
    kept = arguments.work / "figures.json"
    for name in arguments.only:
        targets.save(kept, SECTIONS[name](arguments) or {})

    from icadb.common.device import choose_device, has_fast_bfloat16

    targets.print_targets(targets.load(kept), has_fast_bfloat16(choose_device()))

"""Time, memory and disk with models of the sizes that people study. The weights are random.

Usage: large_models.py CASE CORPUS FOLDER [LINES]. FOLDER keeps the model for the next run. CASE is one of:

m2m100    M2M100-418M with every default, through to the report. CORPUS should be the FLORES-200 archive.
billions  every layer of a decoder of 3.6 billion parameters, on 2 lines a language, within 10 GB.
wide      that decoder's first layer, 3,072 wide, ingested and fitted on 1,024 lines a language.
"""

import shutil
import sys
from pathlib import Path

from random_models import save_large_decoder, save_m2m100
from timing import ICADB, print_table, run

from icadb.ingest.corpora import read_corpus
from icadb.warehouse import Warehouse


def main(case: str, corpus: str, folder: Path, lines: str | None) -> None:
    model, warehouse = folder / ("m2m100" if case == "m2m100" else "decoder"), folder / f"{case}-warehouse"
    ingest = ["ingest", corpus, "--model", model]
    commands = {
        "m2m100": [[*ingest, "--sentences", lines or 1024], ["ica"], ["report", "--out", folder / "m2m100.html"]],
        "billions": [[*ingest, "--sentences", lines or 2, "--memory-limit", "10GB"]],
        "wide": [[*ingest, "--sentences", lines or 1024, "--layers", 1], ["ica"]],
    }[case]
    if not model.exists() and case == "m2m100":
        save_m2m100(model, [sentence.text for sentence in read_corpus([corpus], sentences=1024).sentences])
    elif not model.exists():
        save_large_decoder(model)
    shutil.rmtree(warehouse, ignore_errors=True)
    rows = []
    for command in commands:
        done = run(ICADB, *command, "-w", warehouse)
        disk = sum(file.stat().st_size for file in warehouse.rglob("*") if file.is_file())
        rows.append((command[0], done.seconds, done.peak_gb, disk / 1e9))
    stored = Warehouse(warehouse).provenance
    title = f"{case}: {stored['n_words']:,} words, {stored['dimension']:,} wide, in {stored['precision']}"
    print_table(title, ("command", "seconds", "peak GB", "GB on disk"), rows)


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or sys.argv[1] not in ("m2m100", "billions", "wide"):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]), sys.argv[4] if len(sys.argv) == 5 else None)

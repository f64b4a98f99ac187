"""The command that puts word vectors into a warehouse."""

import os
from typing import Any

import click

from icadb.cli import options


@click.command("ingest")
@click.argument("corpus", nargs=-1)
@options.folder
@click.option("--model", default="facebook/m2m100_418M", metavar="NAME_OR_DIR", help="A hub name or a local folder.")
@click.option("--revision", help="The hub model's branch, tag or commit.")
@click.option("--untrained", is_flag=True, help="Give the model seeded random weights, as a control.")
@click.option("--langs", metavar="en,fr", help="Keep these languages.  [default: all; of FLORES, the paper's five]")
@click.option(
    "--sentences",
    type=click.IntRange(1),
    help="Keep each language's first N lines.  [default: all; of FLORES, 1024]",
)
@click.option("--layers", default="all", help="Such as 0-12 or 1,6,12. Layer 0 is the embedding layer.")
@click.option("--parallel/--no-parallel", default=None, help="Whether equal lines are translations.  [default: detect]")
@click.option(
    "--vectors",
    multiple=True,
    metavar="[LANG=]FILE",
    help="Store these word vectors as layer 1, with no corpus or model: text, .npy or Parquet. May be repeated.",
)
@click.option("--words", type=click.IntRange(1), help="Keep the first N words of each --vectors file.  [default: all]")
@options.encoding
@options.device
@options.precision
@options.memory_limit
@options.scheduler
@click.option("--overwrite", is_flag=True, help="Replace an ingest that had other settings, and its fits.")
def ingest_command(**arguments: Any) -> None:
    """Store each word's vector at each layer.

    CORPUS is flores200 (the default), sample, a folder, an archive, a file, LANG=FILE or hf:NAME.
    A repeated command resumes.
    """
    # oneDNN would keep a kernel for each shape of batch, up to 200 MB in all, though a shape seldom comes back.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
    from icadb.ingest import ingest

    store = ingest(**arguments)
    click.echo(f"{store.provenance['n_words']:,} words are in {store.layout.root}. Next: icadb ica")


COMMANDS = [ingest_command]

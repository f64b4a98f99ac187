"""`icadb export`: one fit in a folder that is small enough to send or publish."""

import json
import os
import re
import shlex
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Literal

from icadb.common.errors import InputError
from icadb.common.layers import format_layers
from icadb.common.progress import note
from icadb.common.stability import UNSTABLE_BELOW
from icadb.queries.markup_tables import markdown_table
from icadb.warehouse import Location, Warehouse

_FOLDER = Path(__file__).parent


def export_fit(
    warehouse: Location,
    out: str | os.PathLike[str],
    *,
    fit: str | None = None,
    format: Literal["icadb", "saelens", "icalens"] = "icadb",
    sentences: bool = True,
) -> Path:
    """Write a fit into a new or empty folder: as a small warehouse with a model card, or as another tool's files."""
    if format not in ("icadb", "saelens", "icalens"):
        raise InputError(f"The format is icadb, saelens or icalens, not {format!r}.")
    store, folder = Warehouse(warehouse, fit=fit), Path(out).expanduser().resolve()
    store.require_fitted()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists, and an export overwrites nothing. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-export-", dir=folder) as draft:
        if format == "icadb":
            _write_warehouse(store, Path(draft), sentences and not store.provenance.get("sentences_left_out"))
        else:
            _write_lenses(store, Path(draft), format)
        for entry in sorted(Path(draft).iterdir(), key=lambda path: path.suffix == ".json"):  # the manifest last
            entry.rename(folder / entry.name)
    return folder


def _write_warehouse(store: Warehouse, folder: Path, sentences: bool) -> None:
    from icadb.warehouse.export import write_export

    query = (_FOLDER / "exported_scores.sql").read_text(encoding="utf-8")
    write_export(store, folder, store.sql(query, stable=UNSTABLE_BELOW), sentences)
    (folder / "README.md").write_text(_model_card(store, sentences), encoding="utf-8")


def _write_lenses(store: Warehouse, folder: Path, format: str) -> None:
    from icadb.lens.other_formats import write_icalens, write_saelens

    if store.dataset.is_untrained or not store.dataset.has_sentences:
        raise InputError(
            "These tools load a model by name, and axes of random weights or of --vectors belong to no such model. "
            "Use --format icadb."
        )
    lenses = [replace(store.lens(layer), model=store.title) for layer in store.fitted_layers]
    depth = store.provenance["depth"]
    if format == "saelens":
        for lens in lenses:
            write_saelens(lens, depth, folder / f"layer-{lens.layer}")
        return
    between_blocks = [lens for lens in lenses if 0 < lens.layer < depth]
    reason = "ICA Lens reads the blocks' outputs before any final norm, and so neither layer 0 nor the last one."
    if not between_blocks:
        raise InputError(f"{reason} Fit another layer.")
    if left := [lens.layer for lens in lenses if not 0 < lens.layer < depth]:
        note(f"{reason} Left out: layers {format_layers(left)}.")
    write_icalens(between_blocks, folder)


def _ingest_arguments(store: Warehouse) -> str:
    """Of an ingest whose vectors these axes apply to."""
    provenance = store.provenance
    if not store.dataset.has_sentences:
        return "--vectors THE_SAME_VECTOR_FILES"
    model = "MODEL_FOLDER" if provenance["model_is_local"] else shlex.quote(store.title)
    return f"YOUR_CORPUS --model {model}{' --untrained' * store.dataset.is_untrained}"


def _model_card(store: Warehouse, sentences: bool) -> str:
    provenance = store.provenance
    tags = {"library_name": "icadb", "tags": ["interpretability", "ica"]}
    tags["language"] = sorted({lang.partition("-")[0] for lang in provenance["langs"]})
    facts = [
        ("model", store.full_title),
        ("revision", provenance["revision"]),
        ("corpus", provenance["corpus"]),
        ("languages", ", ".join(provenance["langs"])),
        ("words", f"{provenance['n_words']:,}"),
    ]
    fits, summary = store.sql("FROM fits WHERE fit = $fit", fit=store.fit), store.sql("FROM layer_summary()")
    fits = fits.drop("fit", "layers", "scores_kept")
    return (
        (_FOLDER / "model_card.md")
        .read_text(encoding="utf-8")
        .format(
            metadata="\n".join(f"{key}: {json.dumps(value)}" for key, value in tags.items()),
            basis=store.basis.upper(),
            model=re.sub(r"[^\w./-]", " ", store.title),
            ingest_arguments=_ingest_arguments(store),
            facts=markdown_table(["", "value"], facts),
            settings=markdown_table(fits.columns, fits.rows()),
            summary=markdown_table(summary.columns, summary.rows()),
            text="It holds the corpus's sentences, which keep their own licence."
            if sentences
            else "It holds single words of the corpus, but neither their order nor its sentences.",
        )
    )

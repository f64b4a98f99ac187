"""`icadb ica` and `icadb validate`: decide what is left to do, run those tasks, publish each result."""

from dataclasses import asdict
from functools import partial
from itertools import pairwise
from typing import Literal

from icadb.analysis.across_layers import compare_layers, link_layers
from icadb.analysis.fitting.decomposition import Settings
from icadb.analysis.job import Job
from icadb.analysis.layer_fit import fit_layer
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.validation import held_out_words, validate_layer
from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import Layers, choose_layers, format_layers
from icadb.common.progress import note
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.common.tasks import Task, run_tasks
from icadb.warehouse import DEFAULT_LOCATION, Location, Warehouse
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.draft import BYTES_PER_SCORE, Draft
from icadb.warehouse.store import current_dataset, require_fitted
from icadb.warehouse.writer import Writer, writing

_BYTES_PER_TAIL_SCORE = 6


def ica(
    warehouse: Location = DEFAULT_LOCATION,
    *,
    layers: Layers | None = None,
    components: int | None = None,
    seed: int = 0,
    solver: Literal["fast", "sklearn"] = "fast",
    scores: Literal["all", "tails"] = "all",
    precision: Literal["auto", "fp32"] = "auto",
    device: str = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Fit layers (default: every ingested one above 0), with measures and links. A repeated call resumes."""
    settings = Settings(components, seed, solver, precision, scores)
    with writing(warehouse, "ica") as writer:
        job = _job(writer, device, memory_limit)
        stored, dataset = job.stored, job.stored.dataset
        ingested = dataset.provenance["layers"]
        if layers is None:
            layers = [layer for layer in ingested if layer > 0] or ingested
        todo = _layers_to_fit(writer, job, choose_layers(layers, ingested, "the ingest stored"), settings, overwrite)
        if todo:
            _require_space(writer, job, len(todo), settings)
            facts = WordFacts.of(stored.words(), stored.sentences(), dataset.provenance["parallel"])
            fits = [partial(fit_layer, job, facts, layer, settings) for layer in todo]
            for draft, outcome in run_tasks("Fitting layers", fits, scheduler):
                writer.publish(dataset, draft)
                note(outcome)
        for draft in run_tasks("Linking layers", _linking_tasks(writer, job), scheduler):
            writer.publish(dataset, draft)
    return Warehouse(warehouse)


def validate(
    warehouse: Location = DEFAULT_LOCATION,
    *,
    layers: Layers = "all",
    restarts: int = 3,
    device: str = "auto",
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Fill in `stability` and `heldout_skew`, at the cost of `restarts` + 1 more fits of each layer."""
    if restarts < 1:
        raise InputError("Stability needs at least 1 restart.")
    with writing(warehouse, "validate") as writer:
        job = _job(writer, device, memory_limit)
        dataset = job.stored.dataset
        chosen = choose_layers(layers, require_fitted(dataset), "the warehouse has fitted")
        done = writer.intact(dataset, "validation")
        todo = [layer for layer in chosen if layer not in done or done[layer].settings["restarts"] != restarts]
        lines = job.stored.sentences()["line"].gather(job.stored.words()["sentence_id"])
        held_out = held_out_words(lines.to_numpy())
        tasks = [partial(validate_layer, job, layer, restarts, held_out) for layer in todo]
        for draft in run_tasks("Validating", tasks, scheduler):
            writer.publish(dataset, draft)
    return Warehouse(warehouse)


def _job(writer: Writer, device: str, memory_limit: Size | None) -> Job:
    stored = Snapshot(writer.layout, current_dataset(writer.layout, writer.manifest))
    stored.require_whole_ingest()
    return Job(stored, device, None if memory_limit is None else memory_limit_bytes(memory_limit))


def _layers_to_fit(writer: Writer, job: Job, chosen: list[int], settings: Settings, overwrite: bool) -> list[int]:
    wanted = asdict(settings)
    fitted = {layer: part.settings for layer, part in writer.intact(job.stored.dataset, "fit").items()}
    for layer in chosen:
        if not overwrite and fitted.get(layer, wanted) != wanted:
            differences = [f"{key}={old}" for key, old in fitted[layer].items() if old != wanted[key]]
            raise WarehouseError(
                f"Layer {layer} was fitted with other settings ({', '.join(differences)}). "
                "Add --overwrite to replace that fit."
            )
    done = [layer for layer in chosen if fitted.get(layer) == wanted]
    if done:
        note(f"Already fitted with these settings: layers {format_layers(done)}.")
    return [layer for layer in chosen if layer not in done]


def _require_space(writer: Writer, job: Job, n_layers: int, settings: Settings) -> None:
    n_words, dimension = job.stored.n_words, job.stored.dimension
    n_axes = settings.n_axes(min(dimension, n_words - 1), n_words)
    per_score = BYTES_PER_SCORE if settings.scores == "all" else 0.02 * _BYTES_PER_TAIL_SCORE
    results = n_layers * n_axes * (n_words * per_score + 8 * dimension)
    layer_bytes = 4 * n_words * dimension
    scratch = layer_bytes if layer_bytes > memory_limit_bytes(job.memory_limit) / 2 else 0
    writer.require_space(results + scratch, "fit fewer --layers, or keep only each axis's tails with --scores tails")


def _linking_tasks(writer: Writer, job: Job) -> list[Task[Draft]]:
    dataset = job.stored.dataset
    fitted = list(dataset.of_kind("fit"))
    linked = writer.intact(dataset, "link")
    tasks: list[Task[Draft]] = [partial(link_layers, job, *pair) for pair in pairwise(fitted) if pair[0] not in linked]
    if [part.settings["layers"] for part in writer.intact(dataset, "similarity").values()] != [fitted]:
        tasks.append(partial(compare_layers, job, fitted))
    return tasks

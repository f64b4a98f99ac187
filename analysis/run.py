"""`icadb ica`, `apply` and `validate`: decide what is left to do, run those tasks, publish each result."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from itertools import pairwise
from typing import Any, Literal

from icadb.analysis.across_layers import compare_layers, link_layers
from icadb.analysis.corpus_facts import corpus_facts
from icadb.analysis.fitting.decomposition import Settings
from icadb.analysis.job import Job
from icadb.analysis.layer_fit import Outcome, apply_layer, fit_layer, grade_layer, measure_layer, measures_settings
from icadb.analysis.measuring.word_facts import WordFacts
from icadb.analysis.source_axes import copy_labels, require_same_model, source_axes
from icadb.analysis.validation import held_out_words, validate_layer
from icadb.common.errors import InputError, WarehouseError
from icadb.common.languages import choose_languages
from icadb.common.layers import Layers, choose_layers, format_layers
from icadb.common.progress import Advance, note
from icadb.common.sizes import Size, memory_limit_bytes
from icadb.common.tasks import Task, run_tasks
from icadb.warehouse import DEFAULT_LOCATION, Location, Warehouse, open_warehouse
from icadb.warehouse.arrays import Snapshot
from icadb.warehouse.checks import current_dataset, require_fitted
from icadb.warehouse.locations import locate
from icadb.warehouse.manifest import fitting_method
from icadb.warehouse.score_files import BYTES_PER_SCORE
from icadb.warehouse.writer import Writer, writing

_BYTES_PER_TAIL_SCORE = 6

StoredSettings = dict[str, Any]
LayerTask = Callable[[Job, WordFacts, Advance], Outcome]


def ica(
    warehouse: Location = DEFAULT_LOCATION,
    *,
    fit: str | None = None,
    layers: Layers | None = None,
    langs: str | Sequence[str] | None = None,
    components: int | None = None,
    seed: int = 0,
    starts: int = 2,
    solver: Literal["fast", "sklearn", "pca"] = "fast",
    scores: Literal["all", "tails"] = "all",
    precision: Literal["auto", "fp32"] = "auto",
    device: str = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Fit layers (default: every ingested one above 0), with measures and links. A repeated call resumes."""
    settings = Settings(components, seed, solver, precision, scores, starts)
    with writing(locate(warehouse, fit), "ica") as writer:
        job = _job(writer, device, memory_limit)
        stored, dataset = job.stored, job.stored.dataset
        ingested = dataset.provenance["layers"]
        if layers is None:
            layers = [layer for layer in ingested if layer > 0] or ingested
        chosen = choose_layers(layers, ingested, "the ingest stored")
        some = choose_languages(langs, dataset.provenance["langs"])
        wanted = asdict(settings) | {"langs": None if some == dataset.provenance["langs"] else some, "source": None}
        todo = _layers_to_fit(writer, job, dict.fromkeys(chosen, wanted), overwrite)
        if todo:
            if not (n_fitted := int(job.words_in(wanted["langs"]).sum())):
                raise InputError("The model's tokenizer kept no word of these --langs. Choose others.")
            _require_space(
                writer, job, len(todo) * settings.n_axes(min(stored.dimension, n_fitted - 1), n_fitted), scores
            )
        _complete(writer, job, chosen, {layer: partial(fit_layer, layer, wanted) for layer in todo}, scheduler)
        if starts > 1 and solver != "pca":
            graded = {*writer.intact(dataset, "stability", chosen), *dataset.of_kind("validation")}
            tasks = [partial(grade_layer, layer, job) for layer in chosen if layer not in graded]
            _publish(writer, job, "Grading axes", tasks, scheduler)
    return Warehouse(writer.layout)


def apply(
    warehouse: Location,
    source: Location,
    *,
    fit: str | None = None,
    layers: Layers | None = None,
    scores: Literal["all", "tails"] = "all",
    device: str = "auto",
    overwrite: bool = False,
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Score and measure this warehouse's words on `source`'s axes, which keep their numbers and labels.

    The default is every layer that `source` has fitted and this warehouse has ingested. A repeated call resumes.
    """
    Settings(scores=scores)  # checks the choice
    origin = open_warehouse(source)
    if not origin.dataset.fit_names:
        raise InputError(f"The source, {origin.layout.root}, has no axes to apply. Run `icadb ica` on it first.")
    with writing(locate(warehouse, fit), "apply") as writer:
        job = _job(writer, device, memory_limit)
        provenance = job.stored.dataset.provenance
        require_same_model(origin, provenance)
        shared = [layer for layer in origin.require_fitted() if layer in provenance["layers"]]
        if not shared:
            raise InputError(
                f"The source has axes for layers {format_layers(origin.fitted_layers)}, and this warehouse has "
                f"vectors for layers {format_layers(provenance['layers'])}. Ingest one of the source's layers."
            )
        chosen = choose_layers("all" if layers is None else layers, shared, "both warehouses have")
        axes = {layer: source_axes(origin, layer, scores) for layer in chosen}
        todo = _layers_to_fit(writer, job, {layer: found.settings for layer, found in axes.items()}, overwrite)
        _require_space(writer, job, sum(axes[layer].lens.n_axes for layer in todo), scores)
        _complete(writer, job, chosen, {layer: partial(apply_layer, axes[layer]) for layer in todo}, scheduler)
    applied = Warehouse(writer.layout)
    copy_labels(origin, applied, chosen)
    return applied


def validate(
    warehouse: Location = DEFAULT_LOCATION,
    *,
    fit: str | None = None,
    layers: Layers = "all",
    restarts: int = 3,
    device: str = "auto",
    memory_limit: Size | None = None,
    scheduler: str | None = None,
) -> Warehouse:
    """Grade `stability` by more starts and fill in `heldout_skew`, at the cost of `restarts` + 1 fits of each layer."""
    if restarts < 1:
        raise InputError("Stability needs at least 1 restart.")
    with writing(locate(warehouse, fit), "validate") as writer:
        job = _job(writer, device, memory_limit)
        dataset = job.stored.dataset
        chosen = choose_layers(layers, require_fitted(dataset), "the warehouse has fitted")
        if any(dataset.of_kind("fit")[layer].settings["source"] for layer in chosen):
            raise InputError(
                "These axes were applied, so they can be validated only where they were fitted. To see whether this "
                "corpus has them too, fit it under another --fit and use `icadb compare`."
            )
        done = writer.intact(dataset, "validation", chosen)
        todo = [layer for layer in chosen if layer not in done or done[layer].settings["restarts"] != restarts]
        lines = job.stored.sentences()["line"].gather(job.stored.words()["sentence_id"])
        held_out = held_out_words(lines.to_numpy())
        tasks = [partial(validate_layer, job, layer, restarts, held_out) for layer in todo]
        for draft in run_tasks("Validating", tasks, scheduler):
            writer.publish(dataset, draft)
    return Warehouse(writer.layout)


def _job(writer: Writer, device: str, memory_limit: Size | None) -> Job:
    stored = Snapshot(writer.layout, current_dataset(writer.layout, writer.manifest))
    stored.require_whole_ingest()
    return Job(stored, device, None if memory_limit is None else memory_limit_bytes(memory_limit))


def _layers_to_fit(writer: Writer, job: Job, wanted: dict[int, StoredSettings], overwrite: bool) -> list[int]:
    _require_one_method(job, wanted)
    done = []
    for layer, part in writer.intact(job.stored.dataset, "fit", wanted).items():
        differences = _differences(part.settings, wanted[layer])
        if not differences:
            done.append(layer)
        elif not overwrite:
            raise WarehouseError(
                f"Layer {layer} was fitted with other settings ({', '.join(differences)}). "
                "Add --fit NAME to keep both fits, or --overwrite to replace that one."
            )
    if done:
        note(f"Already fitted with these settings: layers {format_layers(done)}.")
    return [layer for layer in wanted if layer not in done]


def _require_one_method(job: Job, wanted: dict[int, StoredSettings]) -> None:
    """A fit's layers are read as one curve, so they must not differ in how their axes came about."""
    new = fitting_method(next(iter(wanted.values())))
    for layer, part in job.stored.dataset.of_kind("fit").items():
        if layer not in wanted and (old := fitting_method(part.settings)) != new:
            raise WarehouseError(
                f"Layer {layer} of this fit has {old}, and this command would add {new}. Add --fit NAME to keep "
                "them apart, or refit every layer with --overwrite."
            )


def _differences(stored: StoredSettings, wanted: StoredSettings) -> list[str]:
    if stored["source"] or wanted["source"]:
        if not stored["source"] or not wanted["source"] or stored["source"]["axes"] != wanted["source"]["axes"]:
            return [f"axes from {stored['source']['name']}" if stored["source"] else "its own axes"]
        return [] if stored["scores"] == wanted["scores"] else [f"scores={stored['scores']}"]
    if max(stored["starts"], wanted["starts"]) <= 2 or stored["solver"] == wanted["solver"] == "pca":
        wanted = wanted | {"starts": stored["starts"]}  # the axes are the same
    return [f"{key}={value}" for key, value in stored.items() if value != wanted[key]]


def _require_space(writer: Writer, job: Job, n_axes: int, scores: str) -> None:
    """`n_axes` counts those of all layers."""
    n_words, dimension = job.stored.n_words, job.stored.dimension
    per_score = BYTES_PER_SCORE if scores == "all" else 0.02 * _BYTES_PER_TAIL_SCORE
    results = n_axes * (n_words * per_score + 8 * dimension)
    layer_bytes = 4 * n_words * dimension
    scratch = layer_bytes if layer_bytes > memory_limit_bytes(job.memory_limit) / 2 else 0
    writer.require_space(results + scratch, "fit fewer --layers, or keep only each axis's tails with --scores tails")


def _complete(writer: Writer, job: Job, chosen: list[int], new: dict[int, LayerTask], scheduler: str | None) -> None:
    """Make the `new` layers, measure the other chosen ones where that is wanting, and link them all."""
    dataset = job.stored.dataset
    kept = [layer for layer in chosen if layer not in new]
    measured = writer.intact(dataset, "measures", kept)
    for layer in set(kept) - set(measured):
        dataset.drop(("measures", layer))  # so that nothing is taken from its damaged files
    facts = corpus_facts(writer, job, scheduler)
    current = [layer for layer, part in measured.items() if part.settings == measures_settings(dataset)]
    stale = [partial(measure_layer, layer, job, facts) for layer in kept if layer not in current]
    _publish(writer, job, "Measuring layers", stale, scheduler)
    _publish(writer, job, "Fitting layers", [partial(task, job, facts) for task in new.values()], scheduler)
    _link(writer, job, scheduler)


def _publish(writer: Writer, job: Job, title: str, tasks: Sequence[Task[Outcome]], scheduler: str | None) -> None:
    for drafts, outcome in run_tasks(title, tasks, scheduler):
        writer.publish(job.stored.dataset, *drafts)
        note(outcome)


def _link(writer: Writer, job: Job, scheduler: str | None) -> None:
    dataset = job.stored.dataset
    fitted = list(dataset.of_kind("fit"))
    linked = writer.intact(dataset, "link")
    tasks = [partial(link_layers, job, *pair) for pair in pairwise(fitted) if pair[0] not in linked]
    for draft in run_tasks("Linking layers", tasks, scheduler, in_pairs=True):
        writer.publish(dataset, draft)
    if [part.settings["layers"] for part in writer.intact(dataset, "similarity").values()] != [fitted]:
        writer.publish(dataset, *run_tasks("Comparing layers", [partial(compare_layers, job, fitted)], scheduler))

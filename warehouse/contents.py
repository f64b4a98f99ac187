"""`icadb info`, which needs only the manifest."""

from typing import Any

from icadb.common.layers import format_layers
from icadb.common.sizes import format_size
from icadb.warehouse.checks import require_known_fit
from icadb.warehouse.locations import Location
from icadb.warehouse.store import open_warehouse


def info(warehouse: Location) -> dict[str, Any]:
    """What is stored: the provenance, and how far the work has come."""
    store = open_warehouse(warehouse)
    dataset = store.dataset
    require_known_fit(dataset)
    fits = dataset.of_kind("fit")
    shards = f"{len(dataset.of_kind('shard'))} of {dataset.provenance['n_shards']} shards"
    ingest = "complete" if dataset.complete else f"UNFINISHED ({shards}); repeat the command"
    facts = {
        "warehouse": str(store.layout.root),
        **dataset.provenance,
        "layers": format_layers(dataset.provenance["layers"]),
        "ingest": "left out of this export" if dataset.is_export else ingest,
        "fits": dataset.fit_names,
        "fit": store.fit,
        "fitted_layers": format_layers(fits),
        "tails_only_layers": format_layers(layer for layer in fits if fits[layer].settings["scores"] == "tails"),
        "unlinked_layers": format_layers(dataset.unlinked_layers()),
        "validated_layers": format_layers(dataset.of_kind("validation")),
        "size": format_size(dataset.size),
    }
    if pending := store.unfinished_overwrite:
        facts["unfinished"] = (
            f"an `ingest --overwrite` of {pending.provenance['corpus']} holds {format_size(pending.size)} more; "
            "repeat it, or free that with `icadb delete --unfinished`"
        )
    return facts

"""Names several runs by what sets them apart."""

from collections.abc import Sequence

from icadb.warehouse import Location, Warehouse, open_warehouse

_SETTINGS = ("solver", "seed", "components", "starts", "langs")


def run_names(warehouses: Sequence[Location]) -> list[str]:
    """Each one's model, then whichever of its corpus, fit, settings and folder differ among those of that model."""
    stores = [open_warehouse(warehouse) for warehouse in warehouses]
    traits = [_traits(store) for store in stores]
    names = []
    for store, own in zip(stores, traits, strict=True):
        rivals = [other for other in traits if other["model"] == own["model"]]
        differing = [key for key in own if any(other[key] != own[key] for other in rivals)]
        if "corpus" not in differing and any(other["corpus"] != own["corpus"] for other in traits):
            differing.insert(0, "corpus")
        name = ", ".join(filter(None, [own["model"], *(own[key] for key in differing)]))
        names.append((name, store.layout.root))
    return [
        f"{name} in {root.parent.name}" if any(name == other and root != place for other, place in names) else name
        for name, root in names
    ]


def _traits(store: Warehouse) -> dict[str, str]:
    """An empty trait is not worth a word."""
    provenance = store.provenance
    settings = [part.settings for part in store.dataset.of_kind("fit").values()]
    traits = {
        "model": store.full_title,
        "corpus": f"on {provenance['corpus']}",
        "folder": "" if store.layout.downloaded else f"folder {store.layout.root.name}",
        "fit": f"fit {store.fit}",
        "source": "applied" if any(layer["source"] for layer in settings) else "",
    }
    for key in _SETTINGS:
        values = ("+".join(value) if isinstance(value := layer[key], list) else value for layer in settings)
        shown = "/".join(dict.fromkeys(str(value) for value in values if value is not None))
        traits[key] = shown and f"{key} {shown}"
    return traits

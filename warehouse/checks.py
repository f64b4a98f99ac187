"""What a command needs a warehouse to hold, and what to say where it does not."""

from icadb.common.errors import InputError, WarehouseError
from icadb.common.layers import format_layers
from icadb.warehouse.layout import MAIN_FIT, Layout
from icadb.warehouse.manifest import Dataset, Manifest


def current_dataset(layout: Layout, manifest: Manifest) -> Dataset:
    if manifest.current is None:
        raise WarehouseError(f"The warehouse at {layout.root} is empty. Run `icadb ingest` first.")
    return manifest.current


def require_known_fit(dataset: Dataset) -> None:
    if dataset.fit != MAIN_FIT and dataset.fit not in dataset.fit_names:
        raise WarehouseError(
            f"There is no fit called {dataset.fit}; the warehouse has {', '.join(dataset.fit_names) or 'none'}. "
            f"`icadb ica --fit {dataset.fit}` makes it."
        )


def require_fitted(dataset: Dataset, *layers: int) -> list[int]:
    require_known_fit(dataset)
    fitted = list(dataset.of_kind("fit"))
    if not fitted:
        others = f", or choose {' or '.join(dataset.fit_names)} with --fit" if dataset.fit_names else ""
        raise WarehouseError(f"No layer is fitted yet. Run `icadb ica` first{others}.")
    for layer in layers:
        if layer not in fitted:
            raise InputError(
                f"Layer {layer} is not fitted; the fitted layers are {format_layers(fitted)}. "
                "Choose one of them, or fit it with `icadb ica --layers`."
            )
    return fitted


def require_not_export(dataset: Dataset, missing: str) -> None:
    if dataset.is_export:
        raise WarehouseError(
            f"This needs {missing}, which an export leaves out. Ingest a corpus with the same model, and give it "
            "these axes with `icadb apply`."
        )

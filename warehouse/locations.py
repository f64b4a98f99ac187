"""The ways to name a warehouse and a fit in it: DIR, DIR@FIT, hf:NAME, or an open warehouse."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeAlias

from icadb.common.errors import InputError, WarehouseError
from icadb.warehouse.layout import Layout

DEFAULT_LOCATION = "icadb-warehouse"


class Opened(Protocol):
    @property
    def layout(self) -> Layout: ...


Location: TypeAlias = Opened | Layout | str | os.PathLike[str]


def locate(location: Location, fit: str | None = None) -> Layout:
    """`fit`, if given, is meant instead of the one that `location` names."""
    if isinstance(location, str | os.PathLike):
        layout = _from_text(os.fspath(location))
    else:
        layout = location if isinstance(location, Layout) else location.layout
    return layout if fit is None else replace(layout, fit=fit)


def require_writable(layout: Layout) -> None:
    if layout.downloaded:
        raise WarehouseError(
            "A warehouse that is read as hf:NAME cannot be changed. Make a copy with "
            "`hf download NAME --local-dir DIR`, and use that."
        )


def _from_text(text: str) -> Layout:
    if not Path(text).expanduser().exists():  # a folder may have any name
        if text.startswith("hf:"):
            return Layout(_downloaded(text.removeprefix("hf:")), downloaded=True)
        folder, _, fit = text.rpartition("@")
        if folder and Layout(_folder(folder)).manifest.exists() and Path(fit).name == fit:
            return Layout(_folder(folder), fit)
    return Layout(_folder(text))


def _folder(text: str) -> Path:
    path = Path(text).expanduser().resolve()
    return path.parent if path.name == Layout(path).catalog.name else path


def _downloaded(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        # icadb.duckdb stays behind: a stranger's views would run on this machine.
        folder = Path(snapshot_download(name, allow_patterns=["icadb.json", "parquet/*"]))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download hf:{name}. Check the name and the network; a private repository needs "
            f"`hf auth login`. ({str(error).strip().splitlines()[0]})"
        ) from error
    if not Layout(folder).manifest.exists():
        raise InputError(f"hf:{name} holds no icadb.json. Name a repository that `icadb export` filled.")
    return folder

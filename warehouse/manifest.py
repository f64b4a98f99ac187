"""The manifest lists the Parquet files that count. Replacing it is the only way that data changes."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.warehouse.layout import Layout

FORMAT_VERSION = 1
TOP_WORDS = 30  # stored for each axis

Kind = Literal["corpus", "shard", "fit", "link", "similarity", "validation"]


@dataclass(frozen=True)
class File:
    path: str  # below the parquet folder
    size: int


@dataclass(frozen=True)
class Part:
    """Files that are published together. `index` is a shard's number or a layer."""

    kind: Kind
    index: int
    settings: dict[str, Any]
    files: list[File]

    def path_of(self, table: str) -> str:
        return next(file.path for file in self.files if file.path.startswith(f"{table}/"))


@dataclass
class Dataset:
    """One model on one corpus, and all that was computed from it."""

    provenance: dict[str, Any]
    parts: list[Part] = field(default_factory=list)

    def of_kind(self, kind: Kind) -> dict[int, Part]:
        return dict(sorted((part.index, part) for part in self.parts if part.kind == kind))

    @property
    def complete(self) -> bool:
        return len(self.of_kind("shard")) == int(self.provenance["n_shards"])

    def unlinked_layers(self) -> list[int]:
        """Fitted layers whose link to the next is still to be computed, as after an interrupted fit."""
        return [layer for layer in list(self.of_kind("fit"))[:-1] if layer not in self.of_kind("link")]

    def add(self, new: Part) -> None:
        """Add a part, dropping the one it replaces and whatever was derived from that."""
        outdated: set[tuple[Kind, int]] = {(new.kind, new.index)}
        if new.kind == "fit":
            below = max((layer for layer in self.of_kind("fit") if layer < new.index), default=new.index)
            outdated |= {("validation", new.index), ("link", new.index), ("link", below)}
        self.parts = [part for part in self.parts if (part.kind, part.index) not in outdated] + [new]


@dataclass
class Manifest:
    id: str
    next_serial: int = 1
    current: Dataset | None = None
    pending: Dataset | None = None  # an overwriting ingest, unseen by readers until it is whole

    def files(self) -> list[File]:
        datasets = [dataset for dataset in (self.current, self.pending) if dataset]
        return [file for dataset in datasets for part in dataset.parts for file in part.files]

    def save(self, layout: Layout) -> None:
        with replacing(layout.manifest) as draft:
            draft.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}), encoding="utf-8")

    @classmethod
    def load(cls, layout: Layout) -> "Manifest":
        try:
            stored = json.loads(layout.manifest.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise WarehouseError(
                    f"The warehouse at {layout.root} has format {stored['format']}, and this icadb reads "
                    f"format {FORMAT_VERSION}. Upgrade icadb."
                )
            current, pending = _dataset(stored["current"]), _dataset(stored["pending"])
            return cls(stored["id"], stored["next_serial"], current, pending)
        except (FileNotFoundError, NotADirectoryError):
            raise WarehouseError(
                f"No warehouse at {layout.root}. Run `icadb ingest` first, or name the folder with -w."
            ) from None
        except (ValueError, KeyError, TypeError) as error:
            raise WarehouseError(f"{layout.manifest} is damaged. Restore it from a copy.") from error


def _dataset(stored: dict[str, Any] | None) -> Dataset | None:
    if stored is None:
        return None
    parts = [
        Part(part["kind"], part["index"], part["settings"], [File(**file) for file in part["files"]])
        for part in stored["parts"]
    ]
    return Dataset(stored["provenance"], parts)


def damaged_files(layout: Layout, part: Part) -> list[str]:
    """The part's files that are missing, or not the size that was written."""
    paths = {layout.parquet / file.path: file.size for file in part.files}
    return [str(path) for path, size in paths.items() if not path.is_file() or path.stat().st_size != size]

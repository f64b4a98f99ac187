"""The manifest lists the Parquet files that count. Replacing it is the only way that data changes."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.warehouse.layout import MAIN_FIT, PART_FILE, Layout
from icadb.warehouse.migrations import FORMAT_VERSION, migrated

TOP_WORDS = 30  # stored for each axis

Kind = Literal[
    "corpus", "shard", "word_links", "fit", "measures", "stability", "validation", "effects", "link", "similarity"
]
Key = tuple[Kind, int]

SHARED_KINDS = ("corpus", "shard", "word_links")  # every other part belongs to one fit


@dataclass(frozen=True)
class StoredFile:
    path: str  # below the parquet folder
    size: int

    @property
    def table(self) -> str:
        return self.path.split("/")[-2]


@dataclass(frozen=True)
class Part:
    """Files that are published together. `index` is a shard's number or a layer."""

    kind: Kind
    fit: str | None
    index: int
    settings: dict[str, Any]
    needs: list[Key]  # when one of these parts of its fit changes, this part is dropped
    files: list[StoredFile]

    def path_of(self, table: str) -> str:
        return next(file.path for file in self.files if file.table == table)


def fitting_method(settings: dict[str, Any]) -> str:
    """In words, from the settings of a layer's part `fit`."""
    axes = "principal components" if settings["solver"] == "pca" else "ICA axes"
    langs = f" fitted on {', '.join(settings['langs'])}" if settings["langs"] else ""
    return axes + langs + (f" applied from {settings['source']['name']}" if settings["source"] else "")


@dataclass
class Dataset:
    """One model on one corpus, and all that was computed from it, as seen from one fit."""

    provenance: dict[str, Any]
    parts: list[Part] = field(default_factory=list)
    fit: str = MAIN_FIT

    @property
    def visible_parts(self) -> list[Part]:
        return [part for part in self.parts if part.fit in (None, self.fit)]

    @property
    def fit_names(self) -> list[str]:
        return sorted({part.fit for part in self.parts if part.fit})

    @property
    def size(self) -> int:
        return sum(file.size for part in self.parts for file in part.files)

    @property
    def is_export(self) -> bool:
        return bool(self.provenance.get("exported"))

    @property
    def is_untrained(self) -> bool:
        return bool(self.provenance.get("untrained"))

    @property
    def has_sentences(self) -> bool:
        """False for ready-made word vectors."""
        return bool(self.provenance.get("has_sentences", True))

    @property
    def complete(self) -> bool:
        return len(self.of_kind("shard")) == int(self.provenance["n_shards"])

    def of_kind(self, kind: Kind) -> dict[int, Part]:
        return dict(sorted((part.index, part) for part in self.visible_parts if part.kind == kind))

    def unlinked_layers(self) -> list[int]:
        """Fitted layers whose link to the next is still to be computed, as after an interrupted fit."""
        return [layer for layer in list(self.of_kind("fit"))[:-1] if layer not in self.of_kind("link")]

    def add(self, new: Part) -> None:
        self.drop((new.kind, new.index))
        self.parts.append(new)

    def drop(self, key: Key) -> None:
        """Drop a part, if it is there, and whatever needs it."""
        self.parts = [part for part in self.parts if (part.kind, part.index) != key or part.fit not in (None, self.fit)]
        for part in self.visible_parts:
            if key in part.needs:
                self.drop((part.kind, part.index))


@dataclass
class Manifest:
    id: str
    next_serial: int = 1
    current: Dataset | None = None
    pending: Dataset | None = None  # an overwriting ingest, unseen by readers until it is whole

    def files(self) -> list[StoredFile]:
        datasets = [dataset for dataset in (self.current, self.pending) if dataset]
        return [file for dataset in datasets for part in dataset.parts for file in part.files]

    def save(self, layout: Layout) -> None:
        stored = {"format": FORMAT_VERSION, **asdict(self)}
        for dataset in filter(None, (stored["current"], stored["pending"])):
            del dataset["fit"]  # the reader's choice
        with replacing(layout.manifest) as draft:
            draft.write_text(json.dumps(stored), encoding="utf-8")

    @classmethod
    def load(cls, layout: Layout) -> "Manifest":
        try:
            stored = json.loads(layout.manifest.read_bytes())
            if stored["format"] > FORMAT_VERSION:
                raise WarehouseError(
                    f"The warehouse at {layout.root} has format {stored['format']}, and this icadb reads "
                    f"format {FORMAT_VERSION}. Upgrade icadb."
                )
            stored = migrated(stored)
            datasets = (_dataset(stored[state], layout.fit) for state in ("current", "pending"))
            manifest = cls(stored["id"], stored["next_serial"], *datasets)
            # A warehouse may come from a stranger, and these go into SQL and into paths that get deleted.
            if not re.fullmatch(r"[0-9a-f]+", manifest.id) or not all(
                PART_FILE.fullmatch(file.path) for file in manifest.files()
            ):
                raise ValueError("unknown names")
            return manifest
        except (FileNotFoundError, NotADirectoryError):
            raise WarehouseError(absent_manifest_message(layout)) from None
        except (ValueError, KeyError, TypeError) as error:
            raise WarehouseError(f"{layout.manifest} is damaged. Restore it from a copy.") from error


def absent_manifest_message(layout: Layout) -> str:
    if layout.part_files():
        return (
            f"{layout.root} holds icadb's Parquet files, but not the {layout.manifest.name} that lists them. "
            "Restore that file from a copy, or ingest again into another folder (-w)."
        )
    return f"No warehouse at {layout.root}. Run `icadb ingest` first, or name the folder with -w."


def _dataset(stored: dict[str, Any] | None, fit: str) -> Dataset | None:
    if stored is None:
        return None
    parts = [
        Part(
            part["kind"],
            part["fit"],
            part["index"],
            part["settings"],
            [(kind, index) for kind, index in part["needs"]],
            [StoredFile(**file) for file in part["files"]],
        )
        for part in stored["parts"]
    ]
    return Dataset(stored["provenance"], parts, fit)

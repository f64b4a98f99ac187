"""Where each file lies in a warehouse folder."""

import re
from dataclasses import dataclass
from pathlib import Path

from icadb.common.errors import InputError

MAIN_FIT = "main"

_FIT_NAME = r"[a-z0-9][a-z0-9_-]{0,63}"  # lower case, because some file systems ignore case
PART_FILE = re.compile(rf"(fits/{_FIT_NAME}/)?[a-z_]+/[a-z_]+-\d+-\d{{6,}}\.parquet")


@dataclass(frozen=True)
class Layout:
    """A warehouse folder, and the fit in it that is meant."""

    root: Path
    fit: str = MAIN_FIT
    downloaded: bool = False  # into the hub's cache, which is not ours to change

    def __post_init__(self) -> None:
        if not re.fullmatch(_FIT_NAME, self.fit):
            raise InputError(
                f"A fit cannot be called {self.fit!r}. Use up to 64 lower-case letters, digits, - and _, as in seed-1."
            )

    @property
    def manifest(self) -> Path:
        return self.root / "icadb.json"

    @property
    def catalog(self) -> Path:
        return self.root / "icadb.duckdb"

    @property
    def parquet(self) -> Path:
        return self.root / "parquet"

    @property
    def labels(self) -> Path:
        return self.parquet / table_folder("labels", self.fit) / "labels.parquet"

    @property
    def staging(self) -> Path:
        return self.root / ".icadb-staging"

    @property
    def lock_holder(self) -> Path:
        return self.root / ".icadb-writer.txt"

    def lock(self, purpose: str) -> Path:
        return self.root / f".icadb-{purpose}.lock"

    def stamp(self, subject: str) -> Path:
        """Holds the digest of the definitions by which the `placeholders` or the `views` were last written."""
        return self.parquet / f"icadb-{subject}.txt"

    def placeholder(self, table: str) -> Path:
        """A file with the table's columns and no rows, so that its view works before any data exists.

        Its name must sort last: DuckDB sizes a table by its first file, and plans joins by that size.
        """
        return self.parquet / table_folder(table, self.fit) / "zero-rows.parquet"

    def part_files(self) -> set[Path]:
        """Every data file that icadb named, whether or not the manifest still lists it."""
        found = [*self.parquet.glob("*/*.parquet"), *self.parquet.glob("fits/*/*/*.parquet")]
        return {path for path in found if PART_FILE.fullmatch(path.relative_to(self.parquet).as_posix())}


def table_folder(table: str, fit: str | None) -> str:
    """Below the parquet folder. The main fit's tables lie beside those that all fits share."""
    return table if fit in (None, MAIN_FIT) else f"fits/{fit}/{table}"


def part_file(table: str, fit: str | None, kind: str, index: int, serial: int) -> str:
    return f"{table_folder(table, fit)}/{kind}-{index}-{serial:06d}.parquet"

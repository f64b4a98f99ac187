"""Where each file lies in a warehouse folder."""

import re
from dataclasses import dataclass
from pathlib import Path

_PART_FILE = re.compile(r"[a-z]+-\d+-\d{6,}\.parquet")


@dataclass(frozen=True)
class Layout:
    root: Path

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
        return self.parquet / "labels" / "labels.parquet"

    @property
    def staging(self) -> Path:
        return self.root / ".icadb-staging"

    @property
    def lock_holder(self) -> Path:
        return self.root / ".icadb-writer.txt"

    def lock(self, purpose: str) -> Path:
        return self.root / f".icadb-{purpose}.lock"

    def placeholder(self, table: str) -> Path:
        """A file with the table's columns and no rows, so that its view works before any data exists.

        Its name must sort last: DuckDB sizes a table by its first file, and plans joins by that size.
        """
        return self.parquet / table / "zero-rows.parquet"

    def part_files(self) -> set[Path]:
        """Every data file that icadb named, whether or not the manifest still lists it."""
        return {path for path in self.parquet.glob("*/*.parquet") if _PART_FILE.fullmatch(path.name)}


def part_file(table: str, kind: str, index: int, serial: int) -> str:
    return f"{table}/{kind}-{index}-{serial:06d}.parquet"

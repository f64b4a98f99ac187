"""The columns of the `axes` view, read from measures.toml. It imports nothing heavy."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

# Raise this when a stored measure changes, and a repeated `icadb ica` measures again.
MEASURES_VERSION = 2


@dataclass(frozen=True)
class Measure:
    definition: str
    type: str = "float64"
    table: str = "axes"


_DEFINED = tomllib.loads((Path(__file__).parent.parent / "measures.toml").read_text(encoding="utf-8"))
MEASURES = {name: Measure(**fields) for name, fields in _DEFINED["measures"].items()}

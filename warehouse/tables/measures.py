"""The columns of the `axes` view and the kinds of axes, read from measures.toml. It imports nothing heavy."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

# Raise this when a stored measure changes, and a repeated `icadb ica` measures again.
MEASURES_VERSION = 2


@dataclass(frozen=True)
class Measure:
    """measures.toml says what each field holds."""

    definition: str
    title: str = ""
    method: str = ""
    limit: str = ""
    needs: str = ""
    type: str = "float64"
    table: str = "axes"

    @property
    def comment(self) -> str:
        """For the column's line of SQL."""
        return f"{self.definition} (NULL: {self.needs})" if self.needs else self.definition


@dataclass(frozen=True)
class AxisKind:
    description: str
    rule: str
    reason: str = ""


_DEFINED = tomllib.loads((Path(__file__).parent.parent / "measures.toml").read_text(encoding="utf-8"))
MEASURES = {name: Measure(**fields) for name, fields in _DEFINED["measures"].items()}
KINDS = {name: AxisKind(**fields) for name, fields in _DEFINED["kinds"].items()}  # in the order of their rules

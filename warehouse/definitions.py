"""The views and macros as text: one .sql file each, named for what it creates."""

import hashlib
import re
from functools import cache
from pathlib import Path

from icadb.warehouse.tables.measures import MEASURES

_FOLDER = Path(__file__).parent / "sql"
_DESCRIBED_COLUMN = re.compile(r"^ +(?!--).*?(\w+),? +-- (.+)$", re.MULTILINE)


@cache
def definitions() -> dict[str, str]:
    measures = "\n".join(f"    {name},  -- {measure.definition}" for name, measure in MEASURES.items())
    files = sorted(_FOLDER.rglob("*.sql"))
    return {file.stem: file.read_text(encoding="utf-8").replace("    {measures}", measures) for file in files}


@cache
def digest() -> str:
    """Changes whenever a definition does, and so with every new table or column."""
    return hashlib.sha256("".join(definitions().values()).encode()).hexdigest()[:16]


def takes_a_fit(name: str) -> bool:
    """Such a macro is also a view of the same name, which shows the chosen fit."""
    return not name.startswith("icadb_") and f"MACRO {name}(fit) AS TABLE" in definitions()[name]


def is_view(name: str) -> bool:
    return takes_a_fit(name) or "CREATE OR REPLACE VIEW" in definitions()[name]


def describe(name: str) -> tuple[str, dict[str, str]]:
    """A definition's opening comment, and the comment at the end of each column's line."""
    sql = definitions()[name]
    opening = sql[: sql.index("CREATE")].replace("-- ", "")
    return " ".join(opening.split()), dict(_DESCRIBED_COLUMN.findall(sql))

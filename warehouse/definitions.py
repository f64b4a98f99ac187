"""The views and macros as text: one .sql file each, named for what it creates."""

import re
import zlib
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
_DESCRIBED_COLUMN = re.compile(r"^ +(?!--).*?(\w+),? +-- (.+)$", re.MULTILINE)


@cache
def definitions() -> dict[str, str]:
    """Each file's text, with its placeholders still in it."""
    return {file.stem: file.read_text(encoding="utf-8") for file in sorted(_FOLDER.glob("sql/*/*.sql"))}


def sql_of(name: str) -> str:
    sql = definitions()[name]
    if "{measures}" not in sql:
        return sql
    from icadb.warehouse.tables.measures import MEASURES  # reading them would slow every look-up by a tenth

    columns = (f"    {column},  -- {measure.definition}" for column, measure in MEASURES.items())
    return sql.replace("    {measures}", "\n".join(columns))


@cache
def digest() -> str:
    """Changes whenever a definition does, and so with every new table or column."""
    texts = "".join(definitions().values()).encode() + (_FOLDER / "measures.toml").read_bytes()
    return f"{zlib.crc32(texts):08x}"


def takes_a_fit(name: str) -> bool:
    """Such a macro is also a view of the same name, which shows the chosen fit."""
    return not name.startswith("icadb_") and f"MACRO {name}(fit) AS TABLE" in definitions()[name]


def is_view(name: str) -> bool:
    return takes_a_fit(name) or "CREATE OR REPLACE VIEW" in definitions()[name]


def describe(name: str) -> tuple[str, dict[str, str]]:
    """A definition's opening comment, and the comment at the end of each column's line."""
    sql = sql_of(name)
    opening = sql[: sql.index("CREATE")].replace("-- ", "")
    return " ".join(opening.split()), dict(_DESCRIBED_COLUMN.findall(sql))

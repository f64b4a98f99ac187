"""Defines the views and macros, in memory for icadb and in icadb.duckdb for everyone else."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import duckdb

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.warehouse.layout import Layout

_OLDEST_SHELL = "v1.4.0"
_CHECKED_FILES = Path(__file__).with_name("checked_files.sql")
_DESCRIBED_COLUMN = re.compile(r"^ +(?!--).*?(\w+),? +-- (.+)$", re.MULTILINE)
_COMMENT_OR_STRING = re.compile(r"--.*|'[^']*'")


@cache
def definitions() -> dict[str, str]:
    """The text of every .sql file, by the name of the view or macro that it creates."""
    queries = find_spec("icadb.queries")  # found, not imported: that package imports this one
    assert queries and queries.origin
    folders = [Path(__file__).parent / "sql", Path(queries.origin).parent / "sql"]
    files = [file for folder in folders for file in sorted(folder.rglob("*.sql"))]
    return {file.stem: file.read_text(encoding="utf-8") for file in files}


def describe(name: str) -> tuple[str, dict[str, str]]:
    """A definition's opening comment, and the comment at the end of each column's line."""
    sql = definitions()[name]
    opening = sql[: sql.index("CREATE")].replace("-- ", "")
    return " ".join(opening.split()), dict(_DESCRIBED_COLUMN.findall(sql))


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


class Session:
    """A connection that defines names on first use: binding all the views would triple start-up time."""

    def __init__(self, layout: Layout, warehouse_id: str, database: str = ":memory:") -> None:
        self.connection = duckdb.connect(database, config={"storage_compatibility_version": _OLDEST_SHELL})
        self.connection.execute(f"SET VARIABLE icadb_dir = {quote(str(layout.root))}")
        self._warehouse_id = warehouse_id
        self._defined: set[str] = set()
        self._paths: list[str] | None = None

    def use_files(self, paths: list[str]) -> None:
        """Name the current files, which the caller has checked, so that no query has to check them again."""
        if not self._defined:
            self._defined.add("icadb_files")
            self.connection.execute(_CHECKED_FILES.read_text(encoding="utf-8"))
        if paths != self._paths:
            self._paths = paths
            self.connection.execute(f"SET VARIABLE icadb_checked_files = [{', '.join(map(quote, paths))}]::VARCHAR[]")

    def define(self, names: Iterable[str]) -> None:
        """Define those of `names` that are icadb's, each after what it uses."""
        for name in names:
            if name in definitions() and name not in self._defined:
                self._defined.add(name)
                sql = definitions()[name].replace("{warehouse_id}", self._warehouse_id)
                code = _COMMENT_OR_STRING.sub("", sql)
                self.define(re.findall(r"(?:FROM|JOIN)\s+(\w+)", code) + re.findall(r"(icadb_\w+)\(", code))
                self.connection.execute(sql)

    def define_all(self) -> None:
        self.define(definitions())
        comments = []
        for name, sql in definitions().items():
            if "CREATE OR REPLACE VIEW" in sql:
                summary, columns = describe(name)
                comments.append(f"COMMENT ON VIEW {name} IS {quote(summary)}")
                comments += [f'COMMENT ON COLUMN {name}."{c}" IS {quote(t)}' for c, t in columns.items()]
        self.connection.execute(";".join(comments))


def ensure_catalog(layout: Layout, warehouse_id: str) -> None:
    """Give icadb.duckdb this warehouse's views unless it has them. A user's own tables in it stay."""
    try:
        if layout.catalog.exists():
            _define_in(layout.catalog, layout, warehouse_id)
        else:
            with replacing(layout.catalog) as draft:
                _define_in(draft, layout, warehouse_id)
    except duckdb.IOException as error:
        raise WarehouseError(f"Cannot open {layout.catalog}: {error}") from error


def _define_in(database: Path, layout: Layout, warehouse_id: str) -> None:
    session = Session(layout, warehouse_id, str(database))
    marker = f"icadb_{warehouse_id}"  # an empty schema; icadb_files counts these
    with session.connection as connection:
        if (marker,) not in connection.sql("SELECT schema_name FROM duckdb_schemas()").fetchall():
            connection.begin()
            session.define_all()
            connection.execute(f"CREATE SCHEMA {marker}")
            connection.commit()

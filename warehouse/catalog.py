"""Defines the views and macros on a DuckDB connection, and keeps those in icadb.duckdb current."""

import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from icadb.common.errors import WarehouseError
from icadb.common.output import replacing
from icadb.warehouse.definitions import definitions, describe, is_view, sql_of, takes_a_fit
from icadb.warehouse.layout import Layout

_OLDEST_SHELL = "v1.4.0"
_COMMENT_OR_STRING = re.compile(r"--.*|/\*[\s\S]*?\*/|'[^']*'")


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def without_comments_and_strings(sql: str) -> str:
    return _COMMENT_OR_STRING.sub("", sql)


class Catalog:
    """Defines names on first use: binding all the views would triple start-up time."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, warehouse_id: str, leave: Iterable[str] = ()) -> None:
        """`leave` names the views and icadb_ macros that the caller has defined in another way."""
        self._connection, self._warehouse_id = connection, warehouse_id
        self._views = set(leave)
        self._macros = {name for name in self._views if name.startswith("icadb_")}

    def define(self, name: str, called: bool) -> None:
        """Define `name`, if it is icadb's, after what it uses. A name that is `called` is a macro, not a view."""
        if name not in definitions():
            return
        if not takes_a_fit(name):
            self._run_file(name, self._views if is_view(name) else self._macros)
            return
        self._run_file(name, self._macros)
        if not called and name not in self._views:
            self._views.add(name)
            self.define("icadb_fit", called=True)
            self._connection.execute(f"CREATE OR REPLACE VIEW {name} AS FROM {name}(icadb_fit())")

    def define_all(self) -> None:
        left = set(self._views)
        comments = []
        for name in definitions():
            self.define(name, called=False)
            if is_view(name) and name not in left:
                summary, columns = describe(name)
                comments.append(f"COMMENT ON VIEW {name} IS {quote(summary)}")
                comments += [f'COMMENT ON COLUMN {name}."{c}" IS {quote(t)}' for c, t in columns.items()]
        self._connection.execute(";".join(comments))

    def _run_file(self, name: str, done: set[str]) -> None:
        if name not in done:
            done.add(name)
            sql = sql_of(name).replace("{warehouse_id}", self._warehouse_id)
            code = without_comments_and_strings(sql)
            for used, bracket in re.findall(r"(?:(?:FROM|JOIN)\s+|\b(?=icadb_))(\w+)(\(?)", code):
                self.define(used, called=bool(bracket))
            self._connection.execute(sql)


def update_catalog(layout: Layout, warehouse_id: str) -> None:
    """Give icadb.duckdb this version's views. What a user made in it stays."""
    try:
        if layout.catalog.exists():
            _define_in(layout.catalog, layout, warehouse_id)
        else:
            with replacing(layout.catalog) as draft:
                _define_in(draft, layout, warehouse_id)
    except duckdb.Error as error:
        raise WarehouseError(f"Cannot write {layout.catalog}: {error}") from error


def _define_in(database: Path, layout: Layout, warehouse_id: str) -> None:
    with duckdb.connect(database, config={"storage_compatibility_version": _OLDEST_SHELL}) as connection:
        # Each of icadb's views has a comment. A user's table or view keeps its name, also against a new view.
        theirs = connection.sql(
            "SELECT lower(table_name) FROM duckdb_tables() WHERE schema_name = 'main' UNION "
            "SELECT lower(view_name) FROM duckdb_views() WHERE schema_name = 'main' AND comment IS NULL"
        ).fetchall()
        connection.execute(f"SET VARIABLE icadb_dir = {quote(str(layout.root))}")
        connection.begin()
        Catalog(connection, warehouse_id, leave=[name for (name,) in theirs]).define_all()
        connection.execute(f"CREATE SCHEMA IF NOT EXISTS icadb_{warehouse_id}")  # icadb_files counts these
        connection.commit()

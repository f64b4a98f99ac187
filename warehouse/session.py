"""icadb's own DuckDB connection. It is in memory, and attaches icadb.duckdb only for a user's own tables."""

import glob
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from icadb.common.errors import InputError, WarehouseError
from icadb.warehouse import scaffold
from icadb.warehouse.catalog import Catalog, quote, without_comments_and_strings
from icadb.warehouse.definitions import definitions
from icadb.warehouse.layout import MAIN_FIT, Layout, table_folder
from icadb.warehouse.manifest import Dataset

_OWN_MACROS = Path(__file__).with_name("own_connection.sql")
# Statements that look names up at run time, and so need every view.
_INTROSPECTION = re.compile(r"\b(show|pragma|export|query|query_table|information_schema|duckdb_\w+)\b")
_CREATES = re.compile(r"create\s+(?!(or\s+replace\s+)?temp|secret)")
_CHANGES = re.compile(r"(alter|comment|drop|truncate|copy\s+\S+\s+from)\b")


class Session:
    def __init__(self, layout: Layout, warehouse_id: str, memory_limit: int | None) -> None:
        self._layout = layout
        self._connection = duckdb.connect()
        settings = {
            "temp_directory": str(Path(tempfile.gettempdir(), f"icadb-{os.urandom(8).hex()}")),
            "enable_progress_bar": "false",  # it would go to stdout
            "parquet_metadata_cache": "true",
            "python_enable_replacements": "false",  # they would find icadb's own variables
            "VARIABLE icadb_dir": str(layout.root),
            "VARIABLE icadb_fit": layout.fit,
        }
        if memory_limit:  # the other half is for the results
            settings["memory_limit"] = f"{memory_limit // 2}B"
        self._connection.execute(";".join(f"SET {name} = {quote(value)}" for name, value in settings.items()))
        self._catalog = Catalog(self._connection, warehouse_id, leave=["icadb_files", "icadb_table"])
        for name in ("icadb_folder", "icadb_may_gain_columns"):
            self._catalog.define(name, called=True)
        self._connection.execute(_OWN_MACROS.read_text(encoding="utf-8"))
        self._dataset: Dataset | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None

    def use_files_of(self, dataset: Dataset) -> None:
        """Name the current files, which the caller has checked, so that no query has to check them again."""
        if dataset == self._dataset:
            return
        folders: dict[str, list[Path]] = {}
        for part in dataset.parts:
            for file in part.files:
                folders.setdefault(table_folder(file.table, part.fit), []).append(self._layout.parquet / file.path)
        placeholders = self._placeholders()
        for fit in {MAIN_FIT, *dataset.fit_names}:
            for table, path in placeholders.items():
                folders.setdefault(table_folder(table, fit), []).append(path)
        lists = (
            f"{quote(folder)}: [{', '.join(quote(glob.escape(str(path))) for path in paths)}]"
            for folder, paths in folders.items()
        )
        self._connection.execute(f"SET VARIABLE icadb_checked_files = MAP {{{', '.join(lists)}}}")
        self._dataset = dataset

    @contextmanager
    def running(self, query: str, parameters: Mapping[str, Any]) -> Iterator[duckdb.DuckDBPyRelation | None]:
        """Yield the last statement's unfetched result. A parameter that is a frame becomes a table."""
        with ExitStack() as cleanup:
            for name, value in parameters.items():
                if hasattr(value, "__arrow_c_stream__") and not re.search(rf"\${name}\b", query):
                    if name in definitions():
                        raise InputError(f"icadb has a view called {name}. Give your frame another name.")
                    self._connection.register(name, value)
                    cleanup.callback(self._connection.unregister, name)
            result = None
            attachment = cleanup.enter_context(ExitStack())
            statements = self._connection.extract_statements(query)
            on_file = False
            if sum(statement.type.name == "TRANSACTION" for statement in statements) > 1:
                # A first try without the file would abort a transaction, so it runs on the file if that is free.
                with suppress(WarehouseError):
                    self._attach(attachment, "icadb_file", read_only=False)
                    on_file = True
                cleanup.callback(self._roll_back)
            for statement in statements:
                given = {name: parameters[name] for name in statement.named_parameters if name in parameters}
                if on_file:
                    result = self._connection.sql(statement, params=given or None)
                else:
                    attachment.close()
                    result = self._run(statement, given or None, attachment)
            attachment.callback(self._connection.interrupt)  # after Ctrl-C, its threads would go on
            yield result

    def _run(
        self, statement: duckdb.Statement, parameters: dict[str, Any] | None, attachment: ExitStack
    ) -> duckdb.DuckDBPyRelation | None:
        text = without_comments_and_strings(statement.query).strip().lower()
        changes = statement.type.name in ("INSERT", "UPDATE", "DELETE", "MERGE_INTO") or bool(_CHANGES.match(text))
        if _CREATES.match(text):
            self._attach(attachment, "icadb_file", read_only=False)
        elif changes or not _INTROSPECTION.search(text):
            for name, bracket in re.findall(r"(\w+)(\(?)", statement.query.lower()):
                self._catalog.define(name, called=bool(bracket))
            try:
                # IF EXISTS would hide that the name is not here, but may be in the user's file.
                strict = re.sub(r"\bif\s+exists\b", "", text) if text.startswith("drop") else statement
                return self._connection.sql(strict, params=parameters)
            except duckdb.CatalogException as unknown:
                try:
                    self._attach(attachment, "icadb_file" if changes else "memory,icadb_file", read_only=not changes)
                except WarehouseError as error:
                    raise WarehouseError(f"{str(unknown).splitlines()[0]} {error}") from unknown
        elif not self._attach_for_listing(attachment):
            self._catalog.define_all()
        return self._connection.sql(statement, params=parameters)

    def _roll_back(self) -> None:
        with suppress(duckdb.TransactionException):  # none is open, unless a statement failed
            self._connection.execute("ROLLBACK")

    def _attach_for_listing(self, attachment: ExitStack) -> bool:
        """icadb.duckdb lists the user's tables too, if it is up to date and no shell holds it."""
        with suppress(WarehouseError):
            if scaffold.is_current(self._layout, "views") and self._layout.catalog.exists():
                self._attach(attachment, "icadb_file", read_only=True)
                return True
        return False

    def _attach(self, attachment: ExitStack, search_path: str, read_only: bool) -> None:
        file = self._layout.catalog
        if not file.exists():
            if read_only:
                return
            raise WarehouseError(f"There is no {file} to keep your own tables in. CREATE TEMP TABLE needs no file.")
        try:
            self._connection.execute(f"ATTACH {quote(str(file))} AS icadb_file {'(READ_ONLY)' * read_only}")
        except duckdb.Error as error:
            raise WarehouseError(
                f"Your own tables are in {file}, which cannot be opened. If a shell has it open, run the query there "
                f"or close it; CREATE TEMP TABLE needs no file. ({error})"
            ) from error
        attachment.callback(self._connection.execute, "RESET search_path; DETACH icadb_file")
        self._connection.execute(f"SET search_path = '{search_path}'")

    def _placeholders(self) -> dict[str, Path]:
        """By table. A warehouse that could not be brought up to date borrows them from a temporary folder."""
        layout = replace(self._layout, fit=MAIN_FIT)
        if not scaffold.is_current(layout, "placeholders"):
            self._scratch = self._scratch or tempfile.TemporaryDirectory(prefix="icadb-")
            layout = Layout(Path(self._scratch.name))
            scaffold.write_placeholders(layout, [MAIN_FIT], only_missing=True)
        paths = {folder.name: layout.placeholder(folder.name) for folder in layout.parquet.iterdir()}
        return {table: path for table, path in paths.items() if path.exists()}

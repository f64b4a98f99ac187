"""A user's own tables and frames beside icadb's views, and the shell's own options."""

import subprocess
import sys

import polars as pl
import pytest
from shell import open_shell, shell_rows

from icadb.common.errors import InputError, WarehouseError
from icadb.warehouse import Warehouse


def test_a_table_is_kept_wherever_it_was_made(writable, icadb):
    root = writable.layout.root
    shell_rows(
        writable.layout.catalog, "CREATE TABLE mine AS SELECT 2 AS layer, 3 AS axis; CREATE MACRO twice(x) AS 2 * x"
    )
    assert writable.sql("SELECT twice(axis) FROM mine JOIN axes USING (layer, axis)").item() == 6
    assert icadb("sql", "-- the best\nCREATE TABLE best AS FROM axis_top(2, 1, n := 3)", "-w", root).exit_code == 0
    writable.sql("INSERT INTO best FROM best; DELETE FROM best WHERE rank = $rank", rank=1)
    writable.sql("BEGIN; DELETE FROM best; ROLLBACK")
    with pytest.raises(InputError, match="nothing"):
        writable.sql("BEGIN; DELETE FROM best; FROM nothing; COMMIT")
    assert shell_rows(writable.layout.catalog, "SELECT count(*) AS n FROM best") == [{"n": 4}]
    names = Warehouse(root).sql("SHOW TABLES")["name"]
    assert {"mine", "best", "axes"} < set(names) and names.is_unique().all()
    writable.sql("DROP TABLE IF EXISTS best")
    with pytest.raises(InputError, match="best does not exist"):
        writable.sql("FROM best")


def test_beside_an_open_shell_only_the_users_tables_wait(writable):
    with open_shell(writable.layout.catalog) as session:
        print("SELECT 1;", file=session.stdin)
        session.stdout.readline()
        writable.sql("CREATE TEMP TABLE few AS FROM axes WHERE axis = 1")
        assert len(writable.sql("FROM few")) == 3 and "axes" in writable.sql("SHOW TABLES")["name"]
        writable.sql("BEGIN; INSERT INTO few FROM axes WHERE axis = 2; COMMIT")
        with pytest.raises(WarehouseError, match="If a shell has it open"):
            writable.sql("BEGIN; DELETE FROM few; CREATE TABLE mine AS SELECT 1; COMMIT")
        assert len(writable.sql("FROM few")) == 6
        writable.sql("DROP TABLE few")
        with pytest.raises(WarehouseError, match="If a shell has it open"):
            writable.sql("CREATE TABLE mine AS SELECT 1")
        session.communicate("")


def test_a_frame_is_a_table_for_one_query(fitted):
    chosen = pl.DataFrame({"axis": [1, 5]})
    query = "SELECT axis FROM axes JOIN chosen USING (axis) WHERE layer = $layer ORDER BY 1"
    assert fitted.sql(query, chosen=chosen, layer=2)["axis"].to_list() == [1, 5]
    with pytest.raises(InputError, match="chosen does not exist"):
        fitted.sql("FROM chosen")
    with pytest.raises(InputError, match="another name"):
        fitted.sql("FROM words", words=chosen)


def test_macros_work_under_the_documented_attach(fitted):
    attach = f"SET VARIABLE icadb_dir = '{fitted.layout.root}'; ATTACH '{fitted.layout.catalog}' AS w (READ_ONLY);"
    rows = shell_rows(":memory:", f"{attach} SET search_path = 'memory,w'; FROM axis_top(2, 1, n := 3)")
    assert [row["rank"] for row in rows] == [1, 2, 3]


def test_the_shells_own_options_reach_it_also_beside_another_reader(fitted):
    command = [sys.executable, "-m", "icadb.cli", "shell", "-readonly", "-w", fitted.layout.root]
    with subprocess.Popen([*command, "-list"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as reader:
        print("SELECT 1;", file=reader.stdin, flush=True)
        reader.stdout.readline()
        query = "SELECT count(*) AS n FROM axes"
        result = subprocess.run([*command, "-markdown", "-header", "-c", query], capture_output=True, text=True)
        reader.communicate("")
    assert result.stdout.split()[1] == "n" and "| 48 |" in result.stdout

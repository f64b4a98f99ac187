"""Wrote warehouse.tar.xz and views.json. It runs only under commit 7b632bd, with that commit's tests on the path."""

import hashlib
import json
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).parent


def rows_digest(warehouse, view, columns):
    rows = warehouse.sql(f"SELECT {', '.join(columns)} FROM {view} ORDER BY ALL").rows()
    # A label's correlation is computed by the query, and its last digits depend on the processor.
    rows = [[round(v, 3) if view == "labels" and isinstance(v, float) else v for v in row] for row in rows]
    return hashlib.sha256(repr(rows).encode()).hexdigest()


def main():
    import duckdb
    from planted import planted_warehouse

    from icadb import queries
    from icadb.analysis import ica, validate

    with tempfile.TemporaryDirectory() as folder:
        warehouse = ica(planted_warehouse(folder, layers=(1, 2, 4), n_lines=60, fit=False))
        validate(warehouse, layers=2, restarts=1)
        queries.label(warehouse, 2, 3, "third", note="a note")
        views = {}
        for view in warehouse.sql("SHOW TABLES")["name"]:
            columns = warehouse.sql(f"FROM {view} LIMIT 0").columns
            views[view] = {"columns": columns, "digest": rows_digest(warehouse, view, columns)}
        with duckdb.connect(warehouse.catalog_path()) as connection:
            connection.execute("CREATE TABLE mine AS SELECT 2 AS layer, 3 AS axis, 'kept' AS remark")
            connection.execute("CREATE VIEW language_pairs AS SELECT 'a name that icadb took later' AS remark")
        (HERE / "views.json").write_text(json.dumps(views, indent=1) + "\n")
        with tarfile.open(HERE / "warehouse.tar.xz", "w:xz") as archive:
            archive.add(folder, ".")


if __name__ == "__main__":
    main()

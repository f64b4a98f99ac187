"""Imports run one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MAY_IMPORT = {
    "common": set(),
    "lens": {"common"},
    "models": {"common"},
    "warehouse": {"lens", "common"},
    "ingest": {"models", "warehouse", "lens", "common"},
    "interventions": {"ingest", "models", "warehouse", "lens", "common"},
    "analysis": {"warehouse", "lens", "common"},
    "queries": {"warehouse", "lens", "common"},
    "reports": {"queries", "warehouse", "common"},
    "cli": {"reports", "queries", "analysis", "interventions", "ingest", "warehouse", "common"},
}


def imported_names(package):
    for file in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    used = {name.split(".")[1] for name in imported_names(package) if name.startswith("icadb.")}
    assert used - {package} <= MAY_IMPORT[package]

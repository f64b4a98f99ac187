"""Imports run one way, between folders and between modules."""

import ast
from graphlib import TopologicalSorter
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


def imported_names(*files):
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{file} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_run_one_way(package):
    used = {name.split(".")[1] for name in imported_names(*(ROOT / package).rglob("*.py")) if name.startswith("icadb.")}
    assert used - {package} <= MAY_IMPORT[package]


def test_no_modules_import_one_another():
    files = {
        ".".join(("icadb", *file.relative_to(ROOT).with_suffix("").parts)).removesuffix(".__init__"): file
        for package in MAY_IMPORT
        for file in (ROOT / package).rglob("*.py")
    }
    imports = {
        module: {name if name in files else name.rpartition(".")[0] for name in imported_names(file)} & set(files)
        for module, file in files.items()
    }
    assert len(list(TopologicalSorter(imports).static_order())) == len(files)  # a cycle raises

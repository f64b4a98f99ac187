"""The docs' commands, SQL and Python run as written, with a tiny 12-layer model in the real one's place."""

import ast
import re
import runpy
import shlex
from pathlib import Path

import click
import pytest

from icadb.analysis import ica, validate
from icadb.analysis.fitting import solver
from icadb.cli import main
from icadb.ingest import ingest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DEMO_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def blocks(page, language):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)
    return [code for tag, code in fenced if tag == language]


def commands(page, languages=("sh", "")):
    """Blocks marked `shell` need a real translation model, so here they are only parsed."""
    lines = (
        "".join(block for language in languages for block in blocks(page, language)).replace("\\\n", " ").splitlines()
    )
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("icadb ")]


@pytest.fixture(scope="module")
def demo(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(solver, "_ANNEALING_STEPS", 10)  # the axes of a random model need no care
        warehouse = ica(ingest("icadb-warehouse", "sample", model=tiny("deep bert").folder))
        yield validate(warehouse, layers=8, restarts=1)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_parse_and_links_resolve(page):
    root = click.Context(main, **main.context_settings)
    for name, *arguments in commands(page, ("sh", "", "shell")):
        assert main.commands[name].make_context(name, arguments, root).command.name == name
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / target).exists()


def test_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs" / "generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run docs/generate.py"


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_commands_run(demo, icadb, tiny, page):
    assert commands(page)
    for name, *arguments in commands(page):
        if name in ("ingest", "demo"):
            arguments = ["sample"] * (name == "ingest") + ["--model", tiny("deep bert").folder]
        elif name in ("top", "trace", "label"):
            arguments[1] = 1  # the tiny model has fewer axes
        result = icadb(name, *arguments)
        assert result.exit_code == 0 and result.stdout, result.stderr


@pytest.mark.parametrize("query", blocks("docs/cookbook.md", "sql"), ids=lambda query: query[:40])
def test_cookbook_sql_answers(demo, query):
    assert not demo.sql(query).is_empty()


@pytest.mark.parametrize("page", ["docs/cookbook.md", "docs/python.md"])
def test_python_examples_answer(demo, tiny, page):
    names = {}
    for block in blocks(page, "python"):
        for statement in ast.parse(block.replace(DEMO_MODEL, str(tiny("deep bert").folder))).body:
            result = (eval if isinstance(statement, ast.Expr) else exec)(ast.unparse(statement), names)
            assert not hasattr(result, "is_empty") or not result.is_empty()

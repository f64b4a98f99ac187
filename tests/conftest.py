import shutil
from functools import cache
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from icadb.cli import main
from icadb.warehouse import Warehouse


@pytest.fixture(scope="session")
def fitted(tmp_path_factory):
    """Three planted layers in three languages, fitted. Tests must not change it; `writable` is a copy."""
    from planted import planted_warehouse

    return planted_warehouse(tmp_path_factory.mktemp("fitted"))


@pytest.fixture
def writable(fitted, tmp_path):
    return Warehouse(shutil.copytree(fitted.layout.root, tmp_path / "copy"))


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """tiny(family) has the `folder`, `model` and `tokenizer` of a tiny random model."""
    import tiny_models

    @cache
    def built(family):
        folder = tmp_path_factory.mktemp(family.replace(" ", "-"))
        model, tokenizer = tiny_models.build(family, folder)
        return SimpleNamespace(folder=folder, model=model, tokenizer=tokenizer)

    return built


@pytest.fixture(scope="session")
def icadb():
    """Run a command in this process. An exception that would print a traceback fails the test."""

    def run(*arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    return run

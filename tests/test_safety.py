"""Real processes are killed, interrupted and starved of disk; the repeated command must end as an unbroken run."""

import multiprocessing
import os
import resource
import shutil
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import transformers as tf

from icadb.analysis import ica
from icadb.cli import main
from icadb.common.errors import InputError, WarehouseError
from icadb.ingest import ingest, shards
from icadb.warehouse import Warehouse
from icadb.warehouse.writer import writing

INGESTED = ("sentences", "words", "embeddings")
FITTED = ("scores", "axes", "top_words", "axis_links", "layer_similarity")
ICA = ["ica", "--components", "6"]

processes = multiprocessing.get_context("forkserver")  # imports once, so that each process starts at once
processes.set_forkserver_preload(["icadb.ingest", "icadb.analysis", "transformers.models.bert.modeling_bert"])


def small_shards(patch):
    patch(shards, "_MOST_WORDS_A_SHARD", 800)


def doomed_command(arguments, fate, at):
    """Runs in its own process, and meets its fate just before its `at`-th rename."""
    small_shards(setattr)
    renames, rename = iter(range(1, 10**6)), Path.replace

    def rename_or_die(source, target):
        if next(renames) == at:
            if fate == "full disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
            else:
                os.kill(os.getpid(), fate)
        return rename(source, target)

    Path.replace = rename_or_die
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115, PTH123
    main(arguments)


def run_doomed(arguments, fate, at):
    process = processes.Process(target=doomed_command, args=(list(map(str, arguments)), fate, at))
    process.start()
    process.join(120)
    assert process.exitcode == (-signal.SIGKILL if fate == signal.SIGKILL else 1)


def assert_same(warehouse, expected, views):
    for view in views:
        assert Warehouse(warehouse).sql(f"FROM {view} ORDER BY ALL").equals(expected.sql(f"FROM {view} ORDER BY ALL"))


def files(folder):
    return {path.relative_to(folder): path.stat().st_size for path in folder.rglob("*.parquet")}


@pytest.fixture(autouse=True)
def _small_shards(monkeypatch):
    small_shards(monkeypatch.setattr)


@pytest.fixture(scope="module")
def unbroken(tiny, icadb, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    command = ["ingest", "sample", "--model", tiny("bert").folder, "--sentences", 40, "--layers", "1-2"]
    with pytest.MonkeyPatch.context() as patch:
        small_shards(patch.setattr)
        assert icadb(*command, "-w", folder / "ingested").exit_code == 0
    shutil.copytree(folder / "ingested", folder / "fitted")
    assert icadb(*ICA, "-w", folder / "fitted").exit_code == 0
    return SimpleNamespace(command=command, ingested=folder / "ingested", fitted=Warehouse(folder / "fitted"))


# An ingest renames 16 empty files, the catalog and the manifest, then the word tables (3) and each shard (2).
@pytest.mark.parametrize(
    ("fate", "at", "finished_shards"),
    [
        (signal.SIGKILL, 9, None),
        (signal.SIGKILL, 21, None),
        (signal.SIGKILL, 24, 1),
        (signal.SIGKILL, 27, 2),
        (signal.SIGINT, 25, 1),
        ("full disk", 25, 2),
    ],
)
def test_a_broken_ingest_resumes(unbroken, icadb, tmp_path, fate, at, finished_shards):
    run_doomed([*unbroken.command, "-w", tmp_path], fate, at)
    if finished_shards:
        warehouse = Warehouse(tmp_path)
        assert len(warehouse.dataset.of_kind("shard")) == finished_shards
        assert warehouse.sql("SELECT count(*) FROM embeddings").item() > 1500 * finished_shards
        assert "UNFINISHED" in icadb("info", "-w", tmp_path).stdout
    with pytest.raises(WarehouseError, match="icadb ingest"):
        ica(tmp_path)
    assert icadb(*unbroken.command, "-w", tmp_path).exit_code == 0
    assert_same(tmp_path, unbroken.fitted, INGESTED)
    assert files(tmp_path) == files(unbroken.ingested)


# A layer takes 10 renames, and the link and the similarities 2 each.
@pytest.mark.parametrize(
    ("fate", "at", "finished"),
    [
        (signal.SIGKILL, 10, []),
        (signal.SIGKILL, 15, [1]),
        (signal.SIGKILL, 22, [1, 2]),
        (signal.SIGKILL, 24, [1, 2]),
        (signal.SIGINT, 12, [1]),
        ("full disk", 10, [1]),
    ],
)
def test_a_broken_fit_resumes(unbroken, icadb, tmp_path, fate, at, finished):
    folder = shutil.copytree(unbroken.ingested, tmp_path / "w")
    run_doomed([*ICA, "-w", folder], fate, at)
    warehouse = Warehouse(folder)
    assert warehouse.fitted_layers == finished
    assert warehouse.sql("SELECT count(*) FROM scores").item() == len(finished) * 6 * warehouse.provenance["n_words"]
    assert icadb(*ICA, "-w", folder).exit_code == 0
    assert_same(folder, unbroken.fitted, FITTED)


def test_overwrite_keeps_the_old_data_until_the_new_is_whole(unbroken, icadb, tmp_path):
    folder = shutil.copytree(unbroken.fitted.layout.root, tmp_path / "w")
    (folder / "parquet" / "notes.txt").write_text("mine")
    run_doomed([*ICA, "--seed", 1, "--overwrite", "-w", folder], signal.SIGKILL, 10)
    assert_same(folder, unbroken.fitted, FITTED)

    other = [*unbroken.command, "--langs", "en,fr,de", "-w", folder]
    assert "differs in its corpus" in icadb(*other).stderr
    run_doomed([*other, "--overwrite"], signal.SIGKILL, 7)
    assert_same(folder, unbroken.fitted, INGESTED + FITTED)
    assert "after 1 finished shards" in icadb(*other, "--overwrite").stderr
    warehouse = Warehouse(folder)
    assert (warehouse.provenance["langs"], warehouse.fitted_layers) == (["de", "en", "fr"], [])
    assert [path.name for path in (folder / "parquet" / "scores").iterdir()] == ["zero-rows.parquet"]
    assert (folder / "parquet" / "notes.txt").read_text() == "mine"


def test_a_second_writer_is_told_who_holds_the_lock(writable):
    with writing(writable, "ingest"), pytest.raises(WarehouseError, match=rf"icadb ingest.*process {os.getpid()}"):
        ica(writable)


def test_disk_space_is_checked_first(unbroken, icadb, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=1000))
    assert "Free some space" in icadb(*unbroken.command, "-w", tmp_path / "new").stderr
    assert not (tmp_path / "new").exists()
    assert "--scores tails" in icadb(*ICA, "-w", unbroken.ingested).stderr


def test_a_lost_manifest_does_not_cost_the_data(unbroken, icadb, tmp_path):
    folder = shutil.copytree(unbroken.ingested, tmp_path / "w")
    (folder / "icadb.json").unlink()
    assert "Restore that file" in icadb(*unbroken.command, "-w", folder).stderr
    assert files(folder) == files(unbroken.ingested)


@pytest.mark.parametrize(("fault", "message"), [("missing", "lacks 1 of"), ("infinite", "not finite")])
def test_bad_weights_are_an_error(tiny, tmp_path, fault, message):
    folder = shutil.copytree(tiny("m2m100").folder, tmp_path / "model")
    weights = torch.load(folder / "pytorch_model.bin")
    weights["model.encoder.layers.1.fc1.weight"].fill_(torch.inf)
    if fault == "missing":
        del weights["model.encoder.layers.1.fc1.weight"]
    torch.save(weights, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=message):
        ingest(tmp_path / "w", "sample", model=folder, sentences=2)
    assert not (tmp_path / "w").exists()


def test_a_model_without_its_tokenizer_or_with_its_own_code_is_refused(tiny, tmp_path):
    tiny("bert").model.save_pretrained(tmp_path / "bare")
    with pytest.raises(InputError, match="tokenizer"):
        ingest(tmp_path / "w", "sample", model=tmp_path / "bare")
    (tmp_path / "bare" / "config.json").write_text('{"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}')
    with pytest.raises(InputError, match="never runs a model's own code"):
        ingest(tmp_path / "w", "sample", model=tmp_path / "bare")


@pytest.mark.parametrize(("gain", "expected"), [(1, "bf16"), (300, "fp32")])
def test_bfloat16_is_used_only_where_it_leaves_the_vectors_alone(tiny, tmp_path, monkeypatch, gain, expected):
    monkeypatch.setattr("icadb.models.encoder.has_fast_bfloat16", lambda device: True)
    folder = shutil.copytree(tiny("bert").folder, tmp_path / "model")
    model = tf.BertForMaskedLM.from_pretrained(folder)
    for name, weight in model.named_parameters():
        if name.endswith(("query.weight", "key.weight", "value.weight")):
            weight.data *= gain  # sharp attention magnifies rounding
    model.save_pretrained(folder)
    assert ingest(tmp_path / "w", "sample", model=folder, sentences=4).provenance["precision"] == expected

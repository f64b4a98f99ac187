"""Real processes are killed, interrupted and starved of disk; the repeated command must end as an unbroken run."""

import os
import shutil
import signal
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers as tf
from doomed import flip_bytes, run_doomed, small_shards

from icadb.analysis import ica
from icadb.common.errors import InputError, WarehouseError
from icadb.ingest import ingest
from icadb.queries import score_matrix
from icadb.warehouse import Warehouse
from icadb.warehouse.writer import writing

INGESTED = ("sentences", "words", "embeddings")
FITTED = ("scores", "axes", "top_words", "axis_links", "layer_similarity")
ICA = ["ica", "--components", "6"]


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


@pytest.mark.parametrize(
    ("fate", "target", "at", "finished_shards"),
    [
        (signal.SIGKILL, "zero-rows.parquet", 9, None),
        ("full disk", "icadb-placeholders.txt", 1, None),
        (signal.SIGKILL, "icadb.json", 2, None),
        (signal.SIGKILL, "shard-*", 2, 1),
        (signal.SIGKILL, "icadb.json", 5, 2),
        (signal.SIGINT, "icadb.json", 4, 1),
        ("full disk", "icadb.json", 4, 2),
    ],
)
def test_a_broken_ingest_resumes(unbroken, icadb, tmp_path, fate, target, at, finished_shards):
    run_doomed([*unbroken.command, "-w", tmp_path], fate, target, at)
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


@pytest.mark.parametrize(
    ("fate", "target", "at", "finished"),
    [
        (signal.SIGKILL, "axes/measures-*", 1, []),
        (signal.SIGKILL, "scores/fit-*", 2, [1]),
        (signal.SIGKILL, "link-*", 1, [1, 2]),
        (signal.SIGKILL, "similarity-*", 1, [1, 2]),
        (signal.SIGINT, "scores/fit-*", 2, [1]),
        ("full disk", "link-*", 1, [1, 2]),
    ],
)
def test_a_broken_fit_resumes(unbroken, icadb, tmp_path, fate, target, at, finished):
    folder = shutil.copytree(unbroken.ingested, tmp_path / "w")
    run_doomed([*ICA, "-w", folder], fate, target, at)
    warehouse = Warehouse(folder)
    assert warehouse.fitted_layers == finished
    assert warehouse.sql("SELECT count(*) FROM scores").item() == len(finished) * 6 * warehouse.provenance["n_words"]
    assert icadb(*ICA, "-w", folder).exit_code == 0
    assert_same(folder, unbroken.fitted, FITTED)


@pytest.mark.parametrize(("target", "at"), [("fits/*/*/zero-rows.parquet", 3), ("scores/fit-*", 2)])
@pytest.mark.parametrize("command", ["ica", "apply"])
def test_a_broken_second_fit_or_apply_leaves_the_first_and_resumes(unbroken, icadb, tmp_path, command, target, at):
    source = unbroken.fitted.layout.root
    folder = shutil.copytree(source, tmp_path / "w")
    arguments = [*(ICA if command == "ica" else ["apply", source]), "--fit", "second", "-w", folder]
    run_doomed(arguments, signal.SIGKILL, target, at)
    assert_same(folder, unbroken.fitted, FITTED)
    assert icadb(*arguments).exit_code == 0
    second = Warehouse(folder, fit="second")
    assert_same(second, unbroken.fitted, ["axis_vectors", "layer_similarity"])
    np.testing.assert_allclose(score_matrix(second, 2), score_matrix(source, 2), rtol=2e-3, atol=2e-3)
    assert len(second.layout.part_files()) == len({file for part in second.dataset.parts for file in part.files})


def test_flipped_bytes_in_the_vectors_are_named_and_ingested_again(unbroken, icadb, tmp_path):
    folder = shutil.copytree(unbroken.ingested, tmp_path / "w")
    shard = min((folder / "parquet" / "embeddings").glob("shard-*"))
    flip_bytes(shard)
    assert f"{shard.name} is damaged" in icadb(*ICA, "-w", folder).stderr
    assert shard.name in icadb(*unbroken.command, "-w", folder).stderr
    assert_same(folder, unbroken.fitted, INGESTED)


def test_an_abandoned_overwrite_is_shown_and_can_be_freed(unbroken, icadb, tmp_path):
    folder = shutil.copytree(unbroken.ingested, tmp_path / "w")
    run_doomed([*unbroken.command, "--langs", "en,fr,de", "--overwrite", "-w", folder], signal.SIGKILL, "shard-*", 2)
    assert "icadb delete --unfinished" in icadb("info", "-w", folder).stdout
    assert "Freed" in icadb("delete", "--unfinished", "-w", folder).stdout
    assert files(folder) == files(unbroken.ingested)


def test_overwrite_keeps_the_old_data_until_the_new_is_whole(unbroken, icadb, tmp_path):
    folder = shutil.copytree(unbroken.fitted.layout.root, tmp_path / "w")
    (folder / "parquet" / "notes.txt").write_text("mine")
    run_doomed([*ICA, "--seed", 1, "--overwrite", "-w", folder], signal.SIGKILL, "icadb.json", 1)
    assert_same(folder, unbroken.fitted, FITTED)

    other = [*unbroken.command, "--langs", "en,fr,de", "-w", folder]
    assert "differs in its corpus" in icadb(*other).stderr
    run_doomed([*other, "--overwrite"], signal.SIGKILL, "shard-*", 2)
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
    for command in (unbroken.command, ["info"]):
        assert "Restore that file" in icadb(*command, "-w", folder).stderr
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

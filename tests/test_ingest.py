"""The untrained control, and what a repeated ingest adds or mends."""

import json

import numpy as np
import pytest
import torch
from tiny_models import DEPTH

from icadb.analysis import ica
from icadb.common.errors import InputError, WarehouseError
from icadb.common.model_identity import same_model
from icadb.ingest import explain, ingest, shards, word_table
from icadb.ingest.new_text import ingested_model
from icadb.queries import embedding_matrix, score_matrix


def test_the_control_has_seeded_random_weights_and_the_trained_models_link_vectors(tiny, tmp_path):
    options = {"model": tiny("lively xlmr").folder, "sentences": 8, "precision": "fp32"}
    trained = ingest(tmp_path / "trained", "sample", **options)
    control = ingest(tmp_path / "control", "sample", untrained=True, **options)
    torch.manual_seed(1)
    again = ingest(tmp_path / "again", "sample", untrained=True, **options)

    np.testing.assert_array_equal(embedding_matrix(control, DEPTH), embedding_matrix(again, DEPTH))
    assert abs(np.corrcoef(embedding_matrix(control, 2).ravel(), embedding_matrix(trained, 2).ravel())[0, 1]) < 0.2
    assert control.provenance["trained_link_layer"] == 2
    link_vectors = control.snapshot().embeddings(control.provenance["link_layer"])
    np.testing.assert_allclose(link_vectors, embedding_matrix(trained, 2), atol=1e-5)
    assert control.sql("SELECT min(layer) FROM embeddings").item() == 0
    assert not same_model(control.provenance, trained.provenance)
    assert control.provenance["vectors_id"] != trained.provenance["vectors_id"]
    with pytest.raises(WarehouseError, match="--untrained"):
        ingest(tmp_path / "trained", "sample", untrained=True, **options)
    with pytest.raises(InputError, match="untrained control"):
        ingested_model(control.provenance).whole_model()

    links = [ica(one, layers=DEPTH, components=4).sql("FROM word_links ORDER BY ALL") for one in (control, trained)]
    assert len(links[0]) > 100
    assert links[0].equals(links[1])
    text = control.sql("SELECT text FROM sentences WHERE sentence_id = 0").item()
    word_ids = control.sql("SELECT word_id FROM words WHERE sentence_id = 0 ORDER BY position")["word_id"]
    found = explain(control, text, "de", n=None).sort("position", "axis")["value"]
    np.testing.assert_allclose(found, score_matrix(control, DEPTH)[word_ids].ravel(), atol=5e-3)


def write_treebank(path, feats):
    rows = [("Rivers", "NOUN", feats), ("flow", "VERB", "_"), ("past", "ADP", "_"), ("banks", "NOUN", feats)]
    lines = [f"{n}\t{word}\t{word}\t{upos}\t_\t{feats}\t0\tdep\t_\t_" for n, (word, upos, feats) in enumerate(rows, 1)]
    path.write_text("\n".join([*lines, "", ""]))
    return path


def test_a_repeated_ingest_adds_feats_and_the_model_id_and_keeps_the_vectors(tiny, tmp_path):
    model, folder = tiny("xlmr").folder, tmp_path / "w"
    model_id = ingest(folder, write_treebank(tmp_path / "en.conllu", "_"), model=model).provenance["model_id"]
    manifest = json.loads((folder / "icadb.json").read_text())
    del manifest["current"]["provenance"]["model_id"], manifest["current"]["provenance"]["untrained"]
    (folder / "icadb.json").write_text(json.dumps(manifest))
    vectors = set(folder.rglob("embeddings/*"))

    warehouse = ingest(folder, write_treebank(tmp_path / "en.conllu", "Number=Plur"), model=model)
    feats = warehouse.sql("SELECT feats FROM words ORDER BY position")["feats"].to_list()
    assert feats == ["Number=Plur", None, None, "Number=Plur"]
    assert warehouse.provenance["model_id"] == model_id
    assert set(folder.rglob("embeddings/*")) == vectors


def test_lost_files_are_made_again_only_with_the_stored_words(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_MOST_WORDS_A_SHARD", 100)
    options = {"model": tiny("bert").folder, "sentences": 3, "precision": "fp32"}
    warehouse = ingest(tmp_path, "sample", **options)
    vectors, parts = embedding_matrix(warehouse, 1), warehouse.snapshot().dataset.of_kind

    with monkeypatch.context() as patch:
        patch.setattr(word_table, "spelling_of", lambda word: word[::-1])  # numbers the words otherwise
        (warehouse.layout.parquet / parts("shard")[1].path_of("embeddings")).unlink()
        np.testing.assert_array_equal(embedding_matrix(ingest(tmp_path, "sample", **options), 1), vectors)
        (warehouse.layout.parquet / parts("corpus")[0].path_of("words")).unlink()
        with pytest.raises(WarehouseError, match="finds other words"):
            ingest(tmp_path, "sample", **options)
    monkeypatch.setattr(shards, "_MOST_WORDS_A_SHARD", 60)  # the stored shards decide, not today's size
    np.testing.assert_array_equal(embedding_matrix(ingest(tmp_path, "sample", **options), 1), vectors)
    (warehouse.layout.parquet / parts("shard")[0].path_of("embeddings")).unlink()
    np.testing.assert_array_equal(embedding_matrix(ingest(tmp_path, "sample", **options), 1), vectors)

"""A real Dask cluster on loopback, which loses a worker in each command."""

import os
import signal
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
from distributed import Client, LocalCluster

from icadb.analysis import ica
from icadb.ingest import ingest, shards
from icadb.models import encoder
from icadb.queries import embedding_matrix, score_matrix
from icadb.warehouse.writer import Writer


@pytest.fixture(scope="module")
def client():
    with (
        mock.patch.dict(os.environ),  # Dask sets thread limits here, which would change later processes' rounding
        LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
    ):
        yield client


@contextmanager
def losing_a_busy_worker(client, monkeypatch, after):
    """Kill a worker that has a task in hand, once a part of the kind `after` is published."""
    client.wait_for_workers(2)
    pids, killed, publish = client.run(os.getpid), [], Writer.publish

    def publish_and_kill(writer, dataset, *drafts):
        publish(writer, dataset, *drafts)
        busy = [worker for worker, tasks in client.processing().items() if tasks]
        if drafts[0].kind == after and busy and not killed:
            killed.append(pids[busy[0]])
            os.kill(killed[0], signal.SIGKILL)

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "publish", publish_and_kill)
        yield
    assert killed


def test_a_cluster_that_loses_workers_ends_as_a_local_run(client, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "_MOST_WORDS_A_SHARD", 500)
    model, address = tiny("bert").folder, client.scheduler.address
    local = ica(ingest(tmp_path / "local", "sample", model=model), layers="all", components=8)
    with losing_a_busy_worker(client, monkeypatch, after="shard"):
        remote = ingest(tmp_path / "remote", "sample", model=model, scheduler=address)
    assert not any(client.run(lambda: encoder.load_encoder.cache_info().currsize).values())
    with losing_a_busy_worker(client, monkeypatch, after="fit"):
        ica(remote, layers="all", components=8, scheduler=address)

    assert remote.sql("FROM words ORDER BY ALL").equals(local.sql("FROM words ORDER BY ALL"))
    for view in ("embeddings", "scores", "axis_links"):
        assert remote.sql(f"SELECT count(*) FROM {view}").equals(local.sql(f"SELECT count(*) FROM {view}"))
    for layer in range(4):
        np.testing.assert_allclose(embedding_matrix(remote, layer), embedding_matrix(local, layer), atol=1e-4)
        assert (score_matrix(remote, layer) * score_matrix(local, layer)).mean(0).min() > 0.99
    assert len(list(remote.layout.root.rglob("*.parquet"))) == len(list(local.layout.root.rglob("*.parquet")))

"""Work that runs two at a time gives the results of a plain loop, and stops when asked."""

import os
import shutil
import signal
import threading
import time
from functools import partial

import numpy as np
import pytest
import torch
from tiny_models import DEPTH, FAMILIES, UNUSUAL_FAMILIES

from icadb.common.concurrency import two_at_a_time
from icadb.common.device import cpu_threads
from icadb.common.tasks import run_tasks
from icadb.ingest import ingest, shards
from icadb.queries import embedding_matrix


def test_results_keep_their_order_and_little_runs_ahead():
    started = []

    def work(item):
        started.append(item)
        time.sleep(0.002 * (item % 2 == 0))
        return item

    for expected, result in zip(range(20), two_at_a_time(work, range(20)), strict=True):
        time.sleep(0.003)
        assert result == expected and max(started) <= result + 2


def test_a_failure_stops_the_other_task_and_gives_the_cores_back():
    both_run, threads, steps = threading.Barrier(2, timeout=30), [], []

    def task(fails, advance):
        both_run.wait()
        threads.append(torch.get_num_threads())
        if fails:
            raise ValueError("planted")
        for step in range(3000):
            steps.append(step)
            advance(0)
            time.sleep(0.01)

    with cpu_threads(4):
        with pytest.raises(ValueError, match="planted"):
            list(run_tasks("Testing", [partial(task, True), partial(task, False)], None, in_pairs=True))
        assert torch.get_num_threads() == 4
    assert threads == [2, 2] and len(steps) < 3000


def test_ctrl_c_stops_work_that_is_waited_for():
    stopped, was_stopped = threading.Event(), []

    def work(item):
        time.sleep(0.1)  # until the caller waits
        os.kill(os.getpid(), signal.SIGINT)
        was_stopped.append(stopped.wait(20))

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.siginterrupt(signal.SIGINT, False)  # as importing Polars leaves it
    try:
        with pytest.raises(KeyboardInterrupt):
            list(two_at_a_time(work, [0], stopped.set))
    finally:
        signal.signal(signal.SIGINT, previous)
    assert was_stopped == [True]


@pytest.mark.parametrize("family", [*FAMILIES, *UNUSUAL_FAMILIES, "narrow llama"])
def test_shards_in_pairs_equal_shards_one_by_one(family, tiny, tmp_path, monkeypatch):
    built = tiny(family.removeprefix("narrow "))
    folder = shutil.copytree(built.folder, tmp_path / "model")
    if family.startswith("narrow"):  # its embedding changes at every call
        type(built.model).from_pretrained(folder, dtype=torch.bfloat16).save_pretrained(folder)
    monkeypatch.setattr(shards, "_MOST_WORDS_A_SHARD", 25)
    write, threads, found = shards.write_embeddings, {1: set(), 2: set()}, {}

    def write_noting_thread(*arguments):
        threads[n_threads].add(threading.current_thread())
        write(*arguments)

    monkeypatch.setattr(shards, "write_embeddings", write_noting_thread)
    for n_threads in threads:
        with cpu_threads(n_threads):
            options = {"model": folder, "sentences": 3, "precision": "fp32", "device": "cpu"}
            found[n_threads] = ingest(tmp_path / str(n_threads), "sample", **options)
    assert [len(used) for used in threads.values()] == [1, 2]
    for layer in range(DEPTH + 1):
        np.testing.assert_array_equal(embedding_matrix(found[1], layer), embedding_matrix(found[2], layer))

"""Mishaps: a damaged file, and a command that is killed, interrupted or starved of disk at a chosen moment."""

import multiprocessing
import os
import resource
import signal
import sys
from itertools import count
from pathlib import Path

from icadb.cli import main
from icadb.ingest import shards

processes = multiprocessing.get_context("forkserver")  # imports once, so that each process starts at once
processes.set_forkserver_preload(["icadb.ingest", "icadb.analysis", "transformers.models.bert.modeling_bert"])


def small_shards(patch):
    patch(shards, "_MOST_WORDS_A_SHARD", 800)


def flip_bytes(path):
    data = bytearray(path.read_bytes())
    middle = len(data) // 2
    data[middle : middle + 8] = bytes(byte ^ 0xFF for byte in data[middle : middle + 8])
    path.write_bytes(data)


def run_doomed(arguments, fate, target, at):
    """The command meets its fate just before it gives a file the name `target`, a pattern, for the `at`-th time."""
    process = processes.Process(target=_doomed_command, args=(list(map(str, arguments)), fate, target, at))
    process.start()
    process.join(120)
    assert process.exitcode == (-signal.SIGKILL if fate == signal.SIGKILL else 1)


def _doomed_command(arguments, fate, pattern, at):
    small_shards(setattr)
    renames, rename = count(1), Path.replace

    def rename_or_die(source, target):
        if Path(target).match(pattern) and next(renames) == at:
            if fate == "full disk":
                resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
            else:
                os.kill(os.getpid(), fate)
        return rename(source, target)

    Path.replace = rename_or_die
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115, PTH123
    main(arguments)

"""Chooses where torch runs, and whether bfloat16 is fast there."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import filelock
import platformdirs
import torch

from icadb.common.errors import InputError

_held_gpu_locks: list[filelock.BaseFileLock] = []


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is a CUDA GPU where there is one, else the CPU. Apple's `mps` must be asked for."""
    if name == "auto":
        return torch.device("cuda", _claim_gpu()) if torch.cuda.is_available() else torch.device("cpu")
    try:
        device = torch.device(name.lower())
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"The device {name!r} is not available to this torch ({torch.__version__}). Use --device cpu, "
            "or install a build of torch for your GPU."
        ) from error
    return device


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def free_gpu_bytes(device: torch.device) -> int:
    """The driver counts blocks that torch has freed and cached as used, though torch can hand them out again."""
    cached = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return torch.cuda.mem_get_info(device)[0] + cached


@contextmanager
def cpu_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def _claim_gpu() -> int:
    """The first visible GPU that no other icadb process of this user holds, so that workers get one each."""
    folder = platformdirs.user_cache_path("icadb", ensure_exists=True)
    for index in range(torch.cuda.device_count()):
        name = f"gpu-{socket.gethostname()}-{torch.cuda.get_device_properties(index).uuid}.lock"
        lock = filelock.FileLock(folder / name, timeout=0, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            continue
        _held_gpu_locks.append(lock)
        return index
    return 0

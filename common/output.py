"""Writes a file whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from icadb.common.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft's path; the draft takes the place of `path` once it is safely on disk."""
    draft = path.with_name(f".{path.name}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def output_file(out: str | os.PathLike[str] | IO[bytes]) -> Iterator[IO[bytes]]:
    """Open what a user named for output. If the work fails, an older file of that name stays."""
    if not isinstance(out, str | os.PathLike):
        yield out
        return
    path = Path(out).expanduser()
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
        with path.open("wb") as file:
            yield file
    else:
        with replacing(path.resolve()) as draft, draft.open("wb") as file:
            yield file

"""The files in a folder or an archive, as names and bytes."""

import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from icadb.common.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")


class File(NamedTuple):
    path: PurePosixPath  # as messages show it
    load: Callable[[], bytes]

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".gz")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read(self) -> bytes:
        with _reading(self.path):
            return gzip.decompress(self.load()) if self.path.suffix == ".gz" else self.load()


def file_at(path: Path) -> File:
    return File(PurePosixPath(path.as_posix()), path.read_bytes)


def files_in_folder(folder: Path) -> list[File]:
    """The visible files of a folder and of two levels below it, which is as deep as FLORES lies."""
    with _reading(folder):
        paths = [path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern)]
        return [file_at(path) for path in paths if _visible(path.relative_to(folder).parts) and not path.is_dir()]


def files_in_archive(archive: Path) -> list[File]:
    """The visible files of an archive. They are held in memory; nothing is unpacked to disk."""
    with _reading(archive):
        return [
            File(PurePosixPath(archive.as_posix(), name.lstrip("/")), partial(bytes, data))
            for name, data in _members(archive)
            if _visible(PurePosixPath(name).parts)
        ]


def _members(archive: Path) -> Iterator[tuple[str, bytes]]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename.replace("\\", "/"), zipped.read(entry)
        return
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.isfile() and (content := tar.extractfile(member)):
                yield member.name, content.read()


def _visible(parts: tuple[str, ...]) -> bool:
    return not any(part.startswith((".", "~$", "__MACOSX")) or part.endswith("~") for part in parts)


@contextmanager
def _reading(path: Path | PurePosixPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (EOFError, RuntimeError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"Cannot unpack {path}: it is damaged, cut short or encrypted. Fetch it again, or unpack it "
            "yourself and name the folder."
        ) from None

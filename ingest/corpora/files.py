"""The files in a folder or an archive, as names and streams of bytes."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from icadb.common.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SMALL_MEMBER_BYTES = 1 << 20


class CorpusFile(NamedTuple):
    path: PurePosixPath  # as messages show it
    open_raw: Callable[[], AbstractContextManager[Any]]

    @property
    def name(self) -> str:
        return self.path.stem if self.path.suffix.lower() in _DECOMPRESSORS else self.path.name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        decompressed = _DECOMPRESSORS.get(self.path.suffix.lower(), nullcontext)
        with _reading(self.path), self.open_raw() as raw, decompressed(raw) as stream:
            yield stream


def file_at(path: Path) -> CorpusFile:
    return CorpusFile(PurePosixPath(path.as_posix()), partial(path.open, "rb"))


def files_in_folder(folder: Path) -> list[CorpusFile]:
    """The visible files of a folder and of two levels below it, which is as deep as FLORES lies."""
    with _reading(folder):
        paths = [path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern)]
        return [file_at(path) for path in paths if _visible(path.relative_to(folder).parts) and not path.is_dir()]


def files_in_archive(archive: Path) -> list[CorpusFile]:
    """The visible files of an archive. Nothing is unpacked to disk."""
    with _reading(archive):
        return [
            CorpusFile(PurePosixPath(archive.as_posix(), name.lstrip("/")), open_raw)
            for name, open_raw in _members(archive)
            if _visible(PurePosixPath(name).parts)
        ]


def _members(archive: Path) -> Iterator[tuple[str, Callable[[], AbstractContextManager[Any]]]]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in (entry for entry in zipped.infolist() if not entry.is_dir()):
                yield entry.filename.replace("\\", "/"), partial(_open_member, archive, entry)
        return
    with tarfile.open(archive) as tar:
        for member in filter(tarfile.TarInfo.isfile, tar):
            # Coming back to a member decompresses all before it, and FLORES has 400 small ones.
            if member.size < _SMALL_MEMBER_BYTES and (content := tar.extractfile(member)):
                yield member.name, partial(io.BytesIO, content.read())
            else:
                yield member.name, partial(_open_member, archive, member)


@contextmanager
def _open_member(archive: Path, member: zipfile.ZipInfo | tarfile.TarInfo) -> Iterator[IO[bytes] | None]:
    if isinstance(member, zipfile.ZipInfo):
        with zipfile.ZipFile(archive) as zipped, zipped.open(member) as stream:
            yield stream
    else:
        with tarfile.open(archive) as tar:
            yield tar.extractfile(member)


def _visible(parts: tuple[str, ...]) -> bool:
    return not any(part.startswith((".", "~$", "__MACOSX")) or part.endswith("~") for part in parts)


@contextmanager
def _reading(path: Path | PurePosixPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None
    except (EOFError, RuntimeError, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is damaged, cut short or encrypted. Fetch it again, or unpack it first.") from None

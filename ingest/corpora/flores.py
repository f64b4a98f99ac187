"""FLORES-200: the official download, its layout, and the share of it that the paper uses."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import IO

from icadb.common.errors import InputError
from icadb.common.progress import note, progress
from icadb.ingest.corpora.files import File

URL = "https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz"
SIZE = 25_585_843
SHA256 = "b8b0b76783024b85797e5cc75064eb83fc5288b41e9654dabc7be6ae944011f6"

PAPER_LANGS = ("de", "en", "fr", "ja", "ru")
PAPER_SENTENCES = 1024

_SPLITS = ("dev", "devtest")
_TIMEOUT_SECONDS = 30


def split_files(files: list[File]) -> list[File]:
    """The files `dev/*.dev` and then `devtest/*.devtest`; none if this is not FLORES's layout."""
    chosen = [
        file
        for split in _SPLITS
        for file in files
        if file.path.parent.name == split and file.path.match(f"???_????.{split}")
    ]
    return chosen if len({file.path.parent.parent for file in chosen}) == 1 else []


def cached_archive() -> Path:
    """The official archive, downloaded unless the cache holds an intact copy."""
    from http.client import HTTPException

    from platformdirs import user_cache_path

    cache = Path(os.environ.get("ICADB_CACHE") or user_cache_path("icadb")).expanduser()
    archive = cache / "flores200_dataset.tar.gz"
    try:
        if not _is_intact(archive):
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as folder:
                download = Path(folder, archive.name)
                with download.open("wb") as target:
                    _download(target)
                if not _is_intact(download):
                    raise OSError("the checksum is wrong, so the file was cut short or changed on the way")
                download.replace(archive)
    except (OSError, HTTPException) as error:
        raise InputError(
            f"Could not download FLORES-200 from {URL} into {cache}: {getattr(error, 'reason', error)}. "
            f"Fetch it another way and name your copy (icadb ingest {archive.name}), or try the bundled "
            "corpus (icadb ingest sample)."
        ) from None
    return archive


def _download(target: IO[bytes]) -> None:
    from urllib.request import urlopen

    note(f"Downloading FLORES-200 ({SIZE / 1e6:.0f} MB, once).")
    with urlopen(URL, timeout=_TIMEOUT_SECONDS) as response, progress("FLORES-200", SIZE) as advance:
        while target.tell() <= SIZE and (chunk := response.read(1 << 16)):
            advance(target.write(chunk))


def _is_intact(archive: Path) -> bool:
    return archive.is_file() and hashlib.sha256(archive.read_bytes()).hexdigest() == SHA256

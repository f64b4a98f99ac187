"""FLORES-200: the official download, its layout, and the share of it that the paper uses."""

import os
import sys
from pathlib import Path

from icadb.common.errors import InputError
from icadb.ingest.corpora.files import CorpusFile

URL = "https://dl.fbaipublicfiles.com/nllb/flores200_dataset.tar.gz"
SHA256 = "b8b0b76783024b85797e5cc75064eb83fc5288b41e9654dabc7be6ae944011f6"

PAPER_LANGS = ("de", "en", "fr", "ja", "ru")
PAPER_SENTENCES = 1024


def split_files(files: list[CorpusFile]) -> list[CorpusFile]:
    """The files `dev/*.dev` and then `devtest/*.devtest`; none if this is not FLORES's layout."""
    chosen = [file for split in ("dev", "devtest") for file in files if file.path.match(f"{split}/???_????.{split}")]
    return chosen if len({file.path.parent.parent for file in chosen}) == 1 else []


def cached_archive() -> Path:
    """The official archive, downloaded unless the cache holds an intact copy."""
    import pooch

    cache, name = Path(os.environ.get("ICADB_CACHE") or pooch.os_cache("icadb")), "flores200_dataset.tar.gz"
    try:
        return Path(pooch.retrieve(URL, f"sha256:{SHA256}", name, cache, progressbar=sys.stderr.isatty()))
    except (OSError, ValueError) as error:  # a ValueError is a wrong checksum
        cause = error if isinstance(error, OSError) else "the checksum is wrong, so the file was changed on the way"
        raise InputError(
            f"Could not download FLORES-200 from {URL} into {cache}: {cause}. Fetch it another way and name "
            f"your copy (icadb ingest {name}), or try the bundled corpus (icadb ingest sample)."
        ) from None

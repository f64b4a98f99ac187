"""What one CORPUS argument stands for."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.languages import language_tag
from icadb.common.progress import note
from icadb.ingest.corpora import flores
from icadb.ingest.corpora.files import ARCHIVE_SUFFIXES, File, file_at, files_in_archive, files_in_folder
from icadb.ingest.corpora.formats import read_file
from icadb.ingest.corpora.hub import read_data_set
from icadb.ingest.corpora.parts import NoLanguageError, Part

_SAMPLE = Path(__file__).parent.parent / "sample"
_PAPERWORK = re.compile(
    r"(read_?me|licen[cs]e|copying|notice|citation|change(s|log)|contributing|authors)(?![a-z]).*"
    r"|.*\.(md|rst|html|pdf|py|sh|ya?ml|toml|ini|db|bak|orig)",
    re.IGNORECASE,
)


class Source(NamedTuple):
    name: str
    parts: list[Part]
    is_flores: bool = False


def open_source(source: str | os.PathLike[str], encoding: str | None) -> Source:
    if not isinstance(source, str):
        return _open_path(Path(source), encoding)
    if source in ("flores200", "sample"):
        if Path(source).exists():
            note(f"{source} is icadb's own corpus. For the one in this folder, write ./{source}.")
        path = _SAMPLE if source == "sample" else flores.cached_archive()
        return _open_path(path, encoding=None)._replace(name=source)
    if source.startswith("hf:"):
        return Source(*read_data_set(source.removeprefix("hf:")))
    if (named := re.fullmatch(r"([\w-]+)=(.+)", source)) and not os.path.lexists(source):
        return _open_path(Path(named[2]), encoding, language_tag(named[1]))
    if not source:
        raise InputError("A corpus argument is empty. Name a file or a folder, or use sample or flores200.")
    return _open_path(Path(source), encoding)


def _open_path(path: Path, encoding: str | None, lang: str | None = None) -> Source:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - no shell expands en=~/a.txt; this never raises
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
        raise InputError(
            f"There is no file or folder {path}. A corpus is a folder, an archive, a file, LANG=FILE, "
            "hf:NAME, sample or flores200."
        )
    name = path.resolve().name if path.name in ("", "..") else path.name
    if not path.is_dir() and not name.lower().endswith(ARCHIVE_SUFFIXES):
        parts = read_file(file_at(path), encoding, lang)
        if lang and (others := sorted({part.lang for part in parts} - {lang})):
            raise InputError(f"{path} says it holds {', '.join(others)}. Drop '{lang}=' and use --langs.")
        return Source(name, parts)
    if lang:
        raise InputError(f"LANG=FILE takes a single file, and {path} is a folder or an archive.")

    files = sorted(files_in_folder(path) if path.is_dir() else files_in_archive(path), key=_natural_order)
    if splits := flores.split_files(files):
        return Source(name, _read_files(splits, path, encoding), is_flores=True)
    return Source(name, _read_files(_top_level(files, path), path, encoding))


def _natural_order(file: File) -> list[str]:
    """`part2` before `part10`, whatever the letter case."""
    return [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", str(file.path).lower())]


def _top_level(files: list[File], container: Path) -> list[File]:
    """The files nearest the top, since an archive often wraps them in a folder."""
    # Universal Dependencies ships each treebank a second time as plain text.
    copies = {file.path.with_suffix(".txt") for file in files if file.suffix == ".conllu"}
    files = [file for file in files if not _PAPERWORK.fullmatch(file.name) and file.path not in copies]
    depth = min((len(file.path.parts) for file in files), default=0)
    if deeper := {file.path.parts[depth - 1] for file in files if len(file.path.parts) > depth}:
        note(f"Skipping the folders inside {container}: {', '.join(sorted(deeper))}.")
    return [file for file in files if len(file.path.parts) == depth]


def _read_files(files: list[File], container: Path, encoding: str | None) -> list[Part]:
    parts, skipped = [], []
    for file in files:
        try:
            parts += read_file(file, encoding)
        except NoLanguageError:
            skipped.append(file.path.name)
    listed = ", ".join(skipped[:10]) + (", ..." if len(skipped) > 10 else "")
    if not parts:
        raise InputError(
            f"{container} holds no file that names its language{f' ({listed})' if skipped else ''}. Name "
            "files like en.txt or corpus.de, give each as LANG=FILE, or give a table lang and text columns."
        )
    if skipped:
        note(f"Skipping what names no language in {container}: {listed}. To add a file, give LANG=FILE.")
    return parts

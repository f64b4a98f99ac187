"""What one CORPUS argument stands for."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from icadb.common.errors import InputError
from icadb.common.languages import language_tag
from icadb.common.progress import note
from icadb.ingest.corpora import flores
from icadb.ingest.corpora.files import ARCHIVE_SUFFIXES, CorpusFile, file_at, files_in_archive, files_in_folder
from icadb.ingest.corpora.formats import read_file
from icadb.ingest.corpora.hub import read_data_set
from icadb.ingest.corpora.lines import LanguageLines, NoLanguageError, ReadOptions
from icadb.ingest.corpora.names import is_paperwork

_SAMPLE = Path(__file__).parent.parent / "sample"


class Source(NamedTuple):
    name: str
    parts: list[LanguageLines]
    is_flores: bool = False


def open_source(source: str | os.PathLike[str], options: ReadOptions) -> Source:
    if not isinstance(source, str):
        return _open_path(Path(source), options)
    if source in ("flores200", "sample"):
        if Path(source).exists():
            note(f"{source} is icadb's own corpus. For the one in this folder, write ./{source}.")
        path = _SAMPLE if source == "sample" else flores.cached_archive()
        return _open_path(path, options._replace(encoding=None))._replace(name=source)
    if source.startswith("hf:"):
        return Source(*read_data_set(source.removeprefix("hf:"), options.limit))
    if (named := re.fullmatch(r"([\w-]+)=(.+)", source)) and not os.path.lexists(source):
        return _open_path(Path(named[2]), options, language_tag(named[1]))
    if not source:
        raise InputError("A corpus argument is empty. Name a file or a folder, or use sample or flores200.")
    return _open_path(Path(source), options)


def _open_path(path: Path, options: ReadOptions, lang: str | None = None) -> Source:
    path = Path(os.path.expanduser(path))  # noqa: PTH111 - no shell expands en=~/a.txt; this never raises
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises for a name that is too long
        raise InputError(f"There is no file or folder {path}. Give a path, LANG=FILE, hf:NAME, sample or flores200.")
    name = path.resolve().name if path.name in ("", "..") else path.name
    if not path.is_dir() and not name.lower().endswith(ARCHIVE_SUFFIXES):
        parts = read_file(file_at(path), options, lang)
        if lang and (others := sorted({part.lang for part in parts} - {lang})):
            raise InputError(f"{path} says it holds {', '.join(others)}. Drop '{lang}=' and use --langs.")
        return Source(name, parts)
    if lang:
        raise InputError(f"LANG=FILE takes a single file, and {path} is a folder or an archive.")

    files = sorted(files_in_folder(path) if path.is_dir() else files_in_archive(path), key=_natural_order)
    if splits := flores.split_files(files):
        return Source(name, _read_files(splits, path, options), is_flores=True)
    return Source(name, _read_files(_top_level(files, path), path, options))


def _natural_order(file: CorpusFile) -> list[str]:
    """`part2` before `part10`, whatever the letter case."""
    return [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", str(file.path).lower())]


def _top_level(files: list[CorpusFile], container: Path) -> list[CorpusFile]:
    """The files nearest the top, since an archive often wraps them in a folder."""
    # Universal Dependencies ships each treebank a second time as plain text.
    copies = {file.path.with_suffix(".txt") for file in files if file.suffix == ".conllu"}
    files = [file for file in files if not is_paperwork(file.name) and file.path not in copies]
    depth = min((len(file.path.parts) for file in files), default=0)
    if deeper := {file.path.parts[depth - 1] for file in files if len(file.path.parts) > depth}:
        note(f"Skipping the folders inside {container}: {', '.join(sorted(deeper))}.")
    return [file for file in files if len(file.path.parts) == depth]


def _read_files(files: list[CorpusFile], container: Path, options: ReadOptions) -> list[LanguageLines]:
    parts, skipped = [], []
    for file in files:
        try:
            parts += read_file(file, options)
        except NoLanguageError:
            skipped.append(file.path.name)
    listed = ", ".join(skipped[:10]) + (", ..." if len(skipped) > 10 else "")
    if not parts:
        raise InputError(
            f"{container} holds no file that names its language{f' ({listed})' if skipped else ''}. Name "
            "files like en.txt or corpus.de, give each as LANG=FILE, or give a table lang and text columns."
        )
    if skipped:
        note(f"Skipping what in {container} has no known language or format: {listed}. To add text, give LANG=FILE.")
    return parts

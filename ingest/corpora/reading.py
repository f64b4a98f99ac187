"""Read the sources, choose the languages, align them and keep the first lines."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from unicodedata import is_normalized, normalize

from icadb.common.errors import InputError
from icadb.common.languages import language_tag, match_language
from icadb.common.progress import note
from icadb.common.text import MAX_SENTENCE_CHARS, Sentence
from icadb.ingest.corpora import flores
from icadb.ingest.corpora.corpus import Corpus
from icadb.ingest.corpora.lines import LanguageLines, Line, ReadOptions
from icadb.ingest.corpora.parallel import Texts, judge_parallel, numbered_lines
from icadb.ingest.corpora.sources import Source, open_source

_LINES_READ_AHEAD = 10_000  # beyond --sentences, to judge whether the files are parallel
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_corpus(
    sources: Sequence[str | os.PathLike[str]],
    *,
    langs: Sequence[str] | None = None,
    sentences: int | None = None,
    encoding: str | None = None,
    parallel: bool | None = None,
) -> Corpus:
    """Read one corpus from `flores200` (the default), `sample`, paths, `LANG=FILE` and `hf:NAME`.

    `sentences` keeps the first lines of each language, and `parallel` overrules the guess of whether
    they translate one another. FLORES defaults to the paper's languages and length; the rest is read whole.
    """
    if sentences is not None and sentences < 1:
        raise InputError(f"--sentences must be at least 1, not {sentences}.")
    wanted = [language_tag(spelling) for spelling in langs or []]
    if isinstance(sources, str | os.PathLike):
        sources = [sources]
    limit = sentences and sentences + _LINES_READ_AHEAD
    opened = [open_source(source, ReadOptions(encoding, limit)) for source in sources or ["flores200"]]
    name = " + ".join(dict.fromkeys(source.name for source in opened))
    if sentences is None and all(source.is_flores for source in opened):
        sentences = flores.PAPER_SENTENCES

    parts = _choose_languages(opened, wanted, name)
    texts: Texts = {lang: _read(parts[lang], limit) for lang in parts}
    is_parallel, reason = judge_parallel(texts, parallel)
    if len(texts) > 1 and any(len(lines) == limit for files in texts.values() for lines in files):
        reason += f" (of the first {limit:,} in each file)"

    kept = []
    for lang in parts:
        numbered = [
            _sentence(lang, number, line, parts[lang][index].origin)
            for number, index, line in numbered_lines(texts, lang, is_parallel)
            if sentences is None or number <= sentences
        ]
        origins = ", ".join(part.origin for part in parts[lang])
        if not numbered:
            where = f"the first {sentences} lines of {origins}" if sentences else origins
            raise InputError(f"No {lang} text in {where}. Add some, or leave {lang} out with --langs.")
        if len(parts[lang]) > 1 and not all(source.is_flores for source in opened):
            note(f"Joining for {lang}, in this order: {origins}.")
        kept += numbered
    return Corpus(name, kept, is_parallel, reason)


def _choose_languages(sources: list[Source], wanted: list[str], name: str) -> dict[str, list[LanguageLines]]:
    parts: dict[str, list[LanguageLines]] = {}
    for source in sources:
        paper = [part for part in source.parts if part.lang in flores.PAPER_LANGS]
        for part in paper if paper and source.is_flores and not wanted else source.parts:
            parts.setdefault(part.lang, []).append(part)
    # A variety, as in ca-x-vale1252, is named only where the corpus has another of that language.
    n_varieties = Counter(tag.partition("-x-")[0] for tag in parts)
    short = {tag: plain for tag in parts if n_varieties[plain := tag.partition("-x-")[0]] == 1}
    parts, wanted = {short.get(tag, tag): parts[tag] for tag in parts}, [short.get(tag, tag) for tag in wanted]
    available = sorted(parts)
    chosen = {lang for tag in wanted for lang in _meant_by(tag, available, name)} if wanted else available
    return {lang: parts[lang] for lang in sorted(chosen)}


def _meant_by(tag: str, available: list[str], name: str) -> list[str]:
    """`pt` means pt-BR and pt-PT where there is no plain pt, but `zh-Hant` never means zh."""
    if tag in available:
        return [tag]
    meant = [lang for lang in available if "-" not in tag and match_language(tag, [lang])]
    if not meant:
        raise InputError(f"{name} has no text in {tag}. Choose --langs from: {', '.join(available)}.")
    return meant


def _read(parts: list[LanguageLines], limit: int | None) -> list[list[Line]]:
    files = [list(islice(part.read(), limit)) for part in parts]
    origins: dict[tuple[str, ...], str] = {}
    for part, lines in zip(parts, files, strict=True):
        content = tuple(line.text for line in lines if line.text)
        if content and content in origins:
            raise InputError(f"{origins[content]} and {part.origin} hold the same text. Name only one.")
        origins[content] = part.origin
        if all(line.words is None and is_normalized("NFD", line.text) for line in lines):  # saved decomposed
            lines[:] = [line._replace(text=normalize("NFC", line.text)) for line in lines]
    return files


def _sentence(lang: str, number: int, line: Line, origin: str) -> Sentence:
    if len(line.text) > MAX_SENTENCE_CHARS:
        raise InputError(
            f"{origin}, line {line.source_line}: a sentence of {len(line.text):,} characters, and the "
            f"limit is {MAX_SENTENCE_CHARS:,}. Put each sentence on a line of its own."
        )
    if bad := _NOT_TEXT.search(line.text):
        raise InputError(
            f"{origin}, line {line.source_line}: {bad[0]!a} is not a character of text (a NUL, "
            "or half of an emoji that was cut in two). Remove it."
        )
    return Sentence(lang, number, line.text, line.words)

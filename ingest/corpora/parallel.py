"""Whether line n of each language translates line n of the others."""

from collections.abc import Iterator
from itertools import pairwise
from math import log
from statistics import StatisticsError, correlation, pstdev

from icadb.ingest.corpora.lines import Line

# Each language's files, each as its lines.
Texts = dict[str, list[list[Line]]]

# Measured on news and encyclopedia text, translations against unrelated lines: lengths correlate at
# over 0.8 against 0, and the log of their ratio has a standard deviation under 0.3 against over 0.5.
_MIN_LENGTH_CORRELATION = 0.3
_MAX_RATIO_SPREAD = 0.35
_MIN_LINES_TO_CORRELATE = 100


def judge_parallel(texts: Texts, forced: bool | None) -> tuple[bool, str]:
    """The verdict and a clause that gives its reason."""
    if len(texts) == 1:
        return False, "it has one language"
    if forced is False:
        return False, "--no-parallel was given"
    doubt = _unequal_counts(texts) or _unrelated_lengths(texts)
    if forced:
        return True, "--parallel was given" + (f", although {doubt}" if doubt else "")
    if doubt:
        return False, doubt
    return True, f"all {len(texts)} languages have {sum(_common_sizes(texts)):,} lines"


def numbered_lines(texts: Texts, lang: str, parallel: bool) -> Iterator[tuple[int, int, Line]]:
    """The line number, file index and content of each sentence; numbers run on from file to file."""
    # Files that translate one another start at one number, even where one of them ends in empty lines.
    in_step = parallel and len({len(files) for files in texts.values()}) == 1
    sizes = _common_sizes(texts) if in_step else [_size(lines) for lines in texts[lang]]
    start = 1
    for index, lines in enumerate(texts[lang]):
        yield from ((number, index, line) for number, line in enumerate(lines, start) if line.text)
        start += sizes[index]


def _size(lines: list[Line]) -> int:
    """The number of lines up to the last that holds text."""
    return next((size for size in range(len(lines), 0, -1) if lines[size - 1].text), 0)


def _common_sizes(texts: Texts) -> list[int]:
    return [max(map(_size, translations)) for translations in zip(*texts.values(), strict=True)]


def _unequal_counts(texts: Texts) -> str | None:
    for lang, files in texts.items():
        for other, other_files in texts.items():
            # Empty lines at the end may be padding or missing translations, so they count either way.
            if len(files) != len(other_files) or any(
                _size(lines) > len(others) for lines, others in zip(files, other_files, strict=True)
            ):
                return f"{lang} has {_counts(files)} lines and {other} has {_counts(other_files)}"
    return None


def _counts(files: list[list[Line]]) -> str:
    return " + ".join(f"{_size(lines):,}" for lines in files)


def _unrelated_lengths(texts: Texts) -> str | None:
    """Catch samples of equal size that are not translations.

    One related pair is enough, even at its start alone: `icadb ica` then names the lines that are out of place.
    """
    langs = list(texts)
    for lang, other in pairwise([*langs, langs[0]]):
        pairs = [
            (len(line.text), len(translation.text))
            for lines, translations in zip(texts[lang], texts[other], strict=True)
            for line, translation in zip(lines, translations, strict=False)
            if line.text and translation.text
        ]
        start = pairs[:_MIN_LINES_TO_CORRELATE]
        if len(start) < _MIN_LINES_TO_CORRELATE or not _are_unrelated(pairs) or not _are_unrelated(start):
            return None
    return f"the lines of {langs[0]} and {langs[1]} are equal in number but unrelated in length"


def _are_unrelated(lengths: list[tuple[int, int]]) -> bool:
    # Sentences that are all about as long hardly correlate, but then their ratio is steady.
    if pstdev(log(one / other) for one, other in lengths) <= _MAX_RATIO_SPREAD:
        return False
    try:
        return correlation(*zip(*lengths, strict=True)) < _MIN_LENGTH_CORRELATION
    except StatisticsError:  # one language's lines are all of one length
        return False

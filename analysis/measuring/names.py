"""Gives each axis a short name: words that show its kind, after whatever unites them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import polars as pl

from icadb.analysis.measuring.counting import Indices
from icadb.analysis.measuring.measures import DISTINCT_TOP_WORDS, word_shares
from icadb.analysis.measuring.survey import Survey
from icadb.analysis.measuring.trigrams import with_edges
from icadb.analysis.measuring.word_facts import POSITION_CLASSES, WordFacts
from icadb.warehouse.tables.measures import KINDS

_WORDS_IN_A_NAME = 3


def axis_names(axes: pl.DataFrame, survey: Survey, pairs: pl.DataFrame, facts: WordFacts) -> pl.Series:
    """`pairs` is the table `axis_translations`."""
    shares = word_shares(survey, facts)
    linked: defaultdict[int, list[int]] = defaultdict(list)
    for number, *word_ids, count in pairs.select("axis", "word_id", "other_word_id", "count").rows():
        linked[number] += word_ids * count
    names = []
    for index, axis in enumerate(axes.with_columns(has_feature=pl.sql_expr(KINDS["grammar"].rule)).to_dicts()):
        top, distinct = survey.top[index], survey.top_words.word_ids[index, :DISTINCT_TOP_WORDS]
        by_share = (-shares[index]).argsort(kind="stable")
        is_slight = shares[index, by_share] < shares[index].max() / 10
        words = _distinct(top[by_share[~is_slight]].tolist(), facts)
        prefix = None
        match axis["kind"]:
            case "language":
                prefix = axis["top_lang"]
            case "position":
                prefix = POSITION_CLASSES[survey.top_position[index]]
            case "grammar":
                prefix = axis["best_feature"]
            case "meaning":
                if axis["has_feature"] and not axis["best_feature"].startswith("upos="):  # most concepts have one
                    prefix = axis["best_feature"]
                words = _one_a_language(linked[axis["axis"]], facts) or words
            case "word":
                words = words[:1]
            case "form":
                prefix, words = _shared_spelling(distinct, facts)
            case "outlier":
                words = distinct.tolist()
        shown = " / ".join(facts.written[word_id] for word_id in words[:_WORDS_IN_A_NAME])
        names.append(f"{prefix}: {shown}" if prefix else shown)
    return pl.Series(names)


def _distinct(word_ids: Iterable[int], facts: WordFacts) -> list[int]:
    """The first occurrences of as many spellings as a name shows."""
    first: dict[int, int] = {}
    for word_id in word_ids:
        first.setdefault(int(facts.spelling[word_id]), word_id)
        if len(first) == _WORDS_IN_A_NAME:
            break
    return list(first.values())


def _one_a_language(word_ids: list[int], facts: WordFacts) -> list[int]:
    """Each language's commonest word, the commonest first."""
    keys = list(zip(facts.lang[word_ids].tolist(), facts.spelling[word_ids].tolist(), strict=True))
    best: dict[int, int] = {}
    for key, _ in Counter(keys).most_common():
        best.setdefault(key[0], word_ids[keys.index(key)])
    return _distinct(best.values(), facts)


def _shared_spelling(word_ids: Indices, facts: WordFacts) -> tuple[str, list[int]]:
    """The affix that most of these words share, such as "-ing", and the words that have it."""
    spellings = facts.spelling[word_ids][None]
    (share,), (shared,) = facts.trigrams.largest_share(spellings)
    if share < 0.5:
        _, (shared,) = facts.trigrams.largest_edge_share(spellings)
    spelled = {word_id: with_edges(facts.written[word_id]) for word_id in word_ids.tolist()}
    holders = {word_id: text for word_id, text in spelled.items() if shared in text}
    first = next(iter(holders.values()))
    start = first.index(shared)
    end = start + len(shared)
    while start > 0 and all(first[start - 1 : end] in text for text in holders.values()):
        start -= 1
    while end < len(first) and all(first[start : end + 1] in text for text in holders.values()):
        end += 1
    return f"-{first[start:end]}-".removeprefix("-<").removesuffix(">-"), list(holders)

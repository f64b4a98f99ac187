"""The alignment error rate of icadb's word links beside SimAlign's, on XL-WA's gold links.

    pip install simalign
    python benchmarks/word_links.py FOLDER

FOLDER holds files like en-es.tsv: a tokenised sentence, its translation, and links such as "0-0 1-2" on each line.
icadb has no vectors for punctuation, so only links between words count, in the gold and for both systems.
"""

import argparse
import tempfile
from pathlib import Path

from simalign import SentenceAligner

from icadb.analysis import ica
from icadb.ingest import ingest
from icadb.warehouse import Warehouse

MODEL, LAYER = "FacebookAI/xlm-roberta-base", 8
SIMALIGN_METHODS = {"inter": "Argmax", "itermax": "Itermax"}

Link = tuple[int, int, int]  # line, token of the source, token of the target


def ingested(rows: list[list[str]], langs: list[str], folder: Path) -> Warehouse:
    """As CoNLL-U, so that icadb's words are the file's tokens."""
    for side, lang in enumerate(langs):
        with (folder / f"{lang}.conllu").open("w", encoding="utf-8") as file:
            for line, row in enumerate(rows, 1):
                print(f"# sent_id = {line}\n# text = {row[side]}", file=file)
                for number, token in enumerate(row[side].split(" "), 1):
                    print(number, token, *"_" * 8, sep="\t", file=file)
                print(file=file)
    return ingest(folder / "warehouse", sorted(folder.glob("*.conllu")), model=MODEL, layers=LAYER, parallel=True)


def places(warehouse: Warehouse) -> dict[int, tuple[str, int, int]]:
    """By word_id: language, line, and the token's number from 0."""
    words = warehouse.sql(
        "SELECT word_id, lang, line, text, char_start FROM words JOIN sentences USING (sentence_id, lang)"
    )
    return {word_id: (lang, line, text[:start].count(" ")) for word_id, lang, line, text, start in words.rows()}


def icadb_links(warehouse: Warehouse, source: str) -> set[Link]:
    place = places(warehouse)
    links = ica(warehouse, components=2, starts=1).sql("FROM word_links").filter(lang=source)
    return {(*place[word][1:], place[other][2]) for word, other in links.select("word_id", "other_word_id").rows()}


def simalign_links(aligner: SentenceAligner, rows: list[list[str]]) -> dict[str, set[Link]]:
    found = [aligner.get_word_aligns(source.split(" "), target.split(" ")) for source, target, _ in rows]
    return {
        f"SimAlign {name}": {(line, *link) for line, links in enumerate(found, 1) for link in links[method]}
        for method, name in SIMALIGN_METHODS.items()
    }


def gold_links(rows: list[list[str]]) -> set[Link]:
    pairs = ((line, link.split("-")) for line, row in enumerate(rows, 1) for link in row[2].split())
    return {(line, int(source), int(target)) for line, (source, target) in pairs}


def between_words(links: set[Link], words: set[tuple[str, int, int]], langs: list[str]) -> set[Link]:
    return {(line, a, b) for line, a, b in links if (langs[0], line, a) in words and (langs[1], line, b) in words}


def summary(found: set[Link], gold: set[Link]) -> str:
    right = len(found & gold)
    error_rate = 1 - 2 * right / (len(found) + len(gold))
    return f"error rate {error_rate:.3f}, precision {right / len(found):.3f}, recall {right / len(gold):.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.glob("*-*.tsv"))
    aligner = SentenceAligner(MODEL, matching_methods="ai", layer=LAYER)
    for file in files:
        langs = file.stem.split("-")
        rows = [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]
        with tempfile.TemporaryDirectory() as folder:
            warehouse = ingested(rows, langs, Path(folder))
            words = set(places(warehouse).values())
            systems = {"icadb": icadb_links(warehouse, langs[0]), **simalign_links(aligner, rows)}
        gold = between_words(gold_links(rows), words, langs)
        for name, links in systems.items():
            print(f"{file.stem}, {name}: {summary(between_words(links, words, langs), gold)}")


if __name__ == "__main__":
    main()

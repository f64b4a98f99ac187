"""One corpus in every format, and what is particular to each format."""

import csv
import io
import json
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl
import pytest

from icadb.common.errors import InputError
from icadb.common.text import Sentence
from icadb.ingest.corpora import read_corpus

TEXTS = {
    "de": ["Das Ufer; der Fluss, die Bank.", "„Halt“, sagte sie.", "", "null", "007", "Tschüss"],
    "en": ['"Stop', 'now," she said.', "Only in English.", "NA", "2024", "Bye"],
    "id": ["Tepi sungai.", "Berhenti, katanya.", "Hanya ini.", "Tidak ada.", "1.50", "Sampai jumpa"],
}
EXPECTED = [Sentence(lang, n, text) for lang in TEXTS for n, text in enumerate(TEXTS[lang], 1) if text]
WIDE = [list(TEXTS), *map(list, zip(*TEXTS.values(), strict=True))]
LONG = [["lang", "text"], *([lang, text] for lang in TEXTS for text in TEXTS[lang])]

Rows = list[list[str]]


def as_csv(rows: Rows, **dialect: Any) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def records(rows: Rows) -> list[dict[str, str | None]]:
    return [{key: cell or None for key, cell in zip(rows[0], row, strict=True)} for row in rows[1:]]


def untidy(rows: Rows) -> Rows:
    """With a title, empty rows, an empty first column and a padded header in capitals."""
    header = [f" {name.upper()} " for name in rows[0]]
    return [["", *row] for row in [["Sentences"], ["Language", "en"], [], header, rows[1], [], *rows[2:], []]]


def as_xlsx(rows: Rows) -> bytes:
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    workbook.worksheets[0].append(["About this file"])
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([2024 if cell == "2024" else cell or None for cell in row])
    workbook.save(buffer)
    return buffer.getvalue()


def as_parquet(rows: Rows) -> bytes:
    buffer = io.BytesIO()
    pl.DataFrame(records(rows)).with_columns(vector=pl.lit([1.0])).write_parquet(buffer)
    return buffer.getvalue()


SAVED: dict[str, Callable[[Rows], str | bytes]] = {
    "plain.csv": as_csv,
    "excel.CSV": lambda rows: ("sep=;\r\n" + as_csv(untidy(rows), delimiter=";")).encode("utf-8-sig"),
    "quoted.csv": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r\r\n"),
    "excel.tsv": lambda rows: as_csv(untidy(rows), delimiter="\t").encode("utf-16"),
    "script.tsv": lambda rows: "".join("\t".join(row) + "\n" for row in rows),
    "lines.jsonl": lambda rows: "\r\n\r\n".join(map(json.dumps, records(rows))),
    "array.json": lambda rows: json.dumps(records(rows), indent=2, ensure_ascii=False),
    "frame.parquet": as_parquet,
    "plain.xlsx": as_xlsx,
    "untidy.xlsx": lambda rows: as_xlsx(untidy(rows)),
}


def save(path: Path, content: str | bytes) -> Path:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("rows", [WIDE, LONG], ids=["wide", "long"])
@pytest.mark.parametrize("name", SAVED)
def test_every_table_gives_the_same_sentences(tmp_path: Path, name: str, rows: Rows) -> None:
    corpus = read_corpus([save(tmp_path / name, SAVED[name](rows))])
    assert (corpus.sentences, corpus.parallel) == (EXPECTED, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", " \r\n", "\r"])
def test_text_files_give_the_same_sentences(tmp_path: Path, encoding: str, line_end: str) -> None:
    for lang, texts in TEXTS.items():
        save(tmp_path / f"{lang}.txt", line_end.join(texts).encode(encoding))
    assert read_corpus([tmp_path]).sentences == EXPECTED


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_a_table_for_each_language(tmp_path: Path, delimiter: str) -> None:
    for lang, texts in TEXTS.items():
        save(tmp_path / f"{lang}.csv", as_csv([["text"], *([text] for text in texts)], delimiter=delimiter))
    assert read_corpus([tmp_path]).sentences == EXPECTED


def test_columns_that_only_look_like_languages(tmp_path: Path) -> None:
    table = "id,No.,English,text_de,ms,cat\ns1,1,Good day,Guten Tag,12,news\n"
    corpus = read_corpus([save(tmp_path / "a.csv", table)])
    assert corpus.sentences == [Sentence("de", 1, "Guten Tag"), Sentence("en", 1, "Good day")]


def test_shared_ids_align_rows(tmp_path: Path) -> None:
    table = "id,lang,text\n10,en,ten\n1,de,eins\n2,en,two\n1,en,one\n10,de,zehn\n"
    corpus = read_corpus([save(tmp_path / "a.csv", table)])
    expected = [(1, "eins"), (3, "zehn"), (1, "one"), (2, "two"), (3, "ten")]
    assert ([sentence[1:3] for sentence in corpus.sentences], corpus.parallel) == (expected, True)


def test_quotation_across_rows_of_a_tsv_is_text(tmp_path: Path) -> None:
    corpus = read_corpus([save(tmp_path / "a.tsv", 'lang\ttext\nen\t"Stop.\nen\tNow."\n')])
    assert [sentence.text for sentence in corpus.sentences] == ['"Stop.', 'Now."']


def test_quotation_across_rows_of_one_tsv_column_is_text(tmp_path: Path) -> None:
    corpus = read_corpus([save(tmp_path / "en.tsv", 'text\n"Wait here.\nIt rains.\nStay dry."\n')])
    assert [sentence.text for sentence in corpus.sentences] == ['"Wait here.', "It rains.", 'Stay dry."']


def test_ids_of_documents_leave_the_order(tmp_path: Path) -> None:
    table = "id,lang,text\n" + "".join(f"{n // 2},{lang},{lang} {n}\n" for lang in ("de", "en") for n in (2, 3, 0))
    assert [s.text for s in read_corpus([save(tmp_path / "a.csv", table)]).sentences[:3]] == ["de 2", "de 3", "de 0"]


def test_tsv_without_a_header_takes_the_pair_in_its_name(tmp_path: Path) -> None:
    corpus = read_corpus([save(tmp_path / "news.de-en.tsv", "Es regnet.\tIt rains.\nEs schneit.\tIt snows.\n")])
    assert [sentence.text for sentence in corpus.sentences] == ["Es regnet.", "Es schneit.", "It rains.", "It snows."]
    assert corpus.sentences[0].lang == "de"


def test_tmx(tmp_path: Path) -> None:
    units = (
        '<tu><tuv xml:lang="de-DE"><note>alt</note><seg>Es <bpt i="1">&lt;b></bpt>regnet<ept i="1">&lt;/b></ept>.</seg>'
        '</tuv><tuv xml:lang="EN"><seg>It <hi>rains</hi>.</seg></tuv></tu><tu><tuv lang="EN"><seg>Oh.</seg></tuv></tu>'
    )
    content = f'<?xml version="1.0" encoding="UTF-16"?><tmx><header/><body>{units}</body></tmx>'.encode("utf-16")
    expected = [Sentence("de", 1, "Es regnet."), Sentence("en", 1, "It rains."), Sentence("en", 2, "Oh.")]
    assert read_corpus([save(tmp_path / "a.tmx", content)]).sentences == expected


def test_varieties_of_one_language_stay_apart(tmp_path: Path) -> None:
    varieties = [("eng", "stan1293", ""), ("cat", "stan1289", ""), ("cat", "vale1252", "")]
    varieties += [("nob", "norw1259", ""), ("nob", "norw1259", "radical")]
    rows = [["id", "iso_639_3", "iso_15924", "glottocode", "variant", "text"]]
    rows += [["0", code, "Latn", glottocode, variant, "Hei"] for code, glottocode, variant in varieties]
    path = save(tmp_path / "dev.csv", as_csv(rows))
    corpus = read_corpus([path])
    assert corpus.langs == ["ca-x-stan1289", "ca-x-vale1252", "en", "nb-x-norw1259", "nb-x-radical"]
    assert corpus.parallel
    assert read_corpus([path], langs=["cat_Latn_vale1252", "eng_Latn"]).langs == ["ca-x-vale1252", "en"]
    assert read_corpus([path], langs=["ca"]).langs == ["ca-x-stan1289", "ca-x-vale1252"]


def test_a_file_saved_decomposed_is_composed(tmp_path: Path) -> None:
    corpus = read_corpus([save(tmp_path / "ja.txt", unicodedata.normalize("NFD", "パイとゼリー\n"))])
    assert corpus.sentences[0].text == "パイとゼリー"


def test_moses_escapes_are_undone(tmp_path: Path) -> None:
    corpus = read_corpus([save(tmp_path / "en.txt", "she &apos;s &quot; here &quot; &amp;lt; R&D &copy\n")])
    assert corpus.sentences[0].text == 'she \'s " here " &lt; R&D &copy'


def conllu(*rows: str) -> str:
    """Rows of `id form lemma upos misc [feats]`, filled out to ten fields."""
    fields = [[*row.split(), "_"] for row in rows]
    return "".join("\t".join([*row[:4], "_", row[5], *"___", row[4]]) + "\n" for row in fields)


TREEBANK = conllu(
    "1 Va aller VERB _ Mood=Imp|Number=Sing",
    "1.1 va aller VERB _",
    "2-3 au _ _ _",
    "2 à à ADP _",
    "3 le le DET _ Gender=Masc",
    "4 café _ NOUN SpaceAfter=No",
    "5 . . PUNCT _",
)


@pytest.mark.parametrize("comment", ["", "# text_en = Go.\n# text = Va au café.\n"])
def test_conllu_keeps_its_words_and_tags(tmp_path: Path, comment: str) -> None:
    content = f"# newdoc\n\n{comment}{TREEBANK}\n\n{conllu('1 Oui oui INTJ _')}"
    save(tmp_path / "fr_x-ud-test.conllu", content.replace("\n", "\r\n"))
    save(tmp_path / "fr_x-ud-test.txt", "Va au café. Oui\n")
    words = (
        (0, 2, "VERB", "aller", "Mood=Imp|Number=Sing"),
        (3, 5, "ADP+DET", "à+le", "Gender=Masc"),
        (6, 10, "NOUN", None, None),
        (10, 11, "PUNCT", ".", None),
    )
    expected = [("fr", 1, "Va au café.", words), ("fr", 2, "Oui", ((0, 3, "INTJ", "oui", None),))]
    assert list(map(tuple, read_corpus([tmp_path]).sentences)) == expected


def test_conll_with_a_token_of_space(tmp_path: Path) -> None:
    rows = conllu("1 Oh oh INTJ SpaceAfter=No", "2 ~ ~ SPACE SpaceAfter=No", "3 no no INTJ _").replace("~", " ")
    [sentence] = read_corpus([save(tmp_path / "en.conll", rows)]).sentences
    assert (sentence.text, [word[:3] for word in sentence.words]) == ("Oh no", [(0, 2, "INTJ"), (3, 5, "INTJ")])


def test_digest_of_a_treebank_is_what_stored_warehouses_hold(tmp_path: Path) -> None:
    assert read_corpus([save(tmp_path / "fr.conllu", TREEBANK)]).digest().startswith("c8f2732de41fc107")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "en,de\nHi,Hallo\nYes, sir,Ja\n", "line 3: 3 cells under a header of 2"),
        ("a.csv", 'en,de\n"Hi,Hallo\nYes,Ja\n', "line 2: cannot read this row"),
        ("a.csv", "lang,text\nen,Hi\n,Hallo\n", "line 3: '' in the column 'lang'"),
        ("a.csv", "en,eng\nHi,Hello\n", "are both en"),
        ("a.csv", "text,de\nGood day,Guten Tag\n", "both a column 'text' and columns for de"),
        ("a.csv", "text\nHi\n", "LANG=FILE"),
        ("a.tsv", "en\tHello\nde\tHallo\n", "columns lang and text"),
        ("a.jsonl", '{"en": "Hi"}\n\n{"en": "Hi\\ud83d"}\n', r"line 3: '\\ud83d' is not a character"),
        ("a.jsonl", '{"en": "Hi"}\n{"en": \n', "line 2: not valid JSON"),
        ("a.jsonl", '{"en": ["Hi"]}\n', "line 1: 'en' holds list"),
        ("a.jsonl", '"Hi"\n', "line 1: expected an object"),
        (
            "a.csv",
            "id,lang,text\n1,en,a\n2,en,b\n3,en,c\n2,de,d\n1,de,e\n1,de,f\n",
            "line 7: de has the id '1' in line 6",
        ),
        ("a.de-en.tsv", "Title\nJa.\tYes.\n", "a column for each language"),
        ("a.tmx", "<tmx><body><tu>", "not a readable TMX"),
        ("fra.txt", "Get up.\tLève-toi.\tnote\n", "holds columns, markup or numbers .* line 1"),
        ("en.txt", "2 2\nsea 0.1 -0.2\nsky 0.3 0.4\n", "holds columns, markup or numbers .* line 2"),
        ("en.txt", "1\n00:00:01,000 --> 00:00:02,000\nHello.\n", "holds columns, markup or numbers"),
        ("en.txt", '{"text": "Hello."}\n', "holds columns, markup or numbers"),
        ("en.vec", "sea 0.1 -0.2\n", r"a \.vec file"),
        ("en.srt", "1\n", r"a \.srt file"),
        ("en.xlf", "<xliff/>\n", r"a \.xlf file"),
        ("a.parquet", "en,de\n", "not a readable Parquet"),
        ("a.xlsx", "en,de\n", "not a readable workbook"),
        ("fr.conllu", "# text = Va à la mer.\n" + TREEBANK, "line 4: the word 'au'"),
        ("fr.conllu", TREEBANK + TREEBANK, "line 8: word 1 stands where word 6 should"),
        ("fr.conllu", "1 Va aller VERB\n", "line 1: not a CoNLL-U word line"),
    ],
)
def test_refusals_name_the_place(tmp_path: Path, name: str, content: str, message: str) -> None:
    with pytest.raises(InputError, match=message):
        read_corpus([save(tmp_path / name, content)])

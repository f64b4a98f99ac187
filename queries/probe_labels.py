"""Which words a probe's LABEL marks, and which words they are set against."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from icadb.common.errors import InputError
from icadb.common.languages import find_language_tag
from icadb.common.progress import note
from icadb.common.spelling import spelling_of
from icadb.common.table_files import read_table, text_lines
from icadb.warehouse import Warehouse

Label = str | os.PathLike[str] | Sequence[str]

_KEY_COLUMNS = ("word_id", "sentence_id", "lang", "line", "position", "word", "lemma", "text")
_FEWEST_OF_OTHER_VALUES = 10
_NAME_AND_VALUE = re.compile(r"(\w[\w\[\] -]*?)\s*=\s*(.+)")
_WORD_LIST = re.compile(r"(?:[^\s=<>(),]|,\s*)*")


class Labels:
    """Turns labels into a value for each word: true, false where it is a contrast, and null where it is neither."""

    def __init__(self, store: Warehouse, table: str | os.PathLike[str] | None, encoding: str | None) -> None:
        self._store, self._table, self._encoding = store, table, encoding
        snapshot = store.snapshot()
        sentences = snapshot.sentences().select("sentence_id", "line", "text")
        self.words = snapshot.words().join(sentences, on="sentence_id", how="left", maintain_order="left")

    def marks(self, label: Label) -> pl.Series:
        if not isinstance(label, str | os.PathLike):
            return self._listed(label)
        if not isinstance(label, str) or os.path.isfile(label):  # noqa: PTH113 - Path raises for a long condition
            with Path(label).open("rb") as file:
                lines = text_lines(file, str(label), self._encoding)
                return self._listed([word.strip(' "\ufeff') for line in lines for word in re.split("[,;\t]", line)])
        if named := _NAME_AND_VALUE.fullmatch(label.strip()):
            name, value = named.groups()
            if self._table is not None and (values := self._table_column(Path(self._table), name)) is not None:
                return self._with_contrast(self._with_value(name, values, value), "lang")
            if (values := self._feature(name)) is not None:
                return self._with_contrast(self._with_value(name, values, value), "lang", "upos")
            if not re.search(r"['\s=]", name + value):  # otherwise it is SQL
                column = self.words.get_column(name.lower(), default=None)
                if column is None or not column.count():
                    raise self._unknown_feature(name)
                if column.dtype == pl.String:
                    return self._with_value(name, column.str.split("\t"), value)  # a list of one value each
        return self._listed(label.split(",")) if _WORD_LIST.fullmatch(label) else self._condition(label)

    def _feature(self, name: str) -> pl.Series | None:
        """Each word's list of values, or None if no word has this feature."""
        found = self.words["feats"].str.extract_all(rf"(?i)(?:^|\|){pl.escape_regex(name)}=[^|]*")
        values = pl.element().str.replace("^.*?=", "").str.split(",").explode()
        return found.list.eval(values) if found.list.len().sum() else None

    def _unknown_feature(self, name: str) -> InputError:
        names = self.words["feats"].unique().str.extract_all(r"[^|=]+=").explode().drop_nulls().unique().sort()
        if not names.is_empty():
            return InputError(f"No word has a feature {name}. The corpus has {', '.join(names.str.strip_chars('='))}.")
        return InputError(
            f"The corpus has no {name}, and no features at all. Ingest a CoNLL-U treebank (repeat the command if an "
            "older icadb ran it), or give --labels a table with that column."
        )

    def _with_contrast(self, marks: pl.Series, *alike_in: str) -> pl.Series:
        """Where a language has hardly any other value, as with Polarity=Neg, unlabelled words are the contrast."""
        mark = pl.col("mark")
        has_few_others = (~mark).sum().over("lang") < _FEWEST_OF_OTHER_VALUES
        words = self.words.with_columns(mark=marks)
        words = words.with_columns(is_added=mark.is_null() & has_few_others & mark.any().over(alike_in))
        if langs := words.filter("is_added")["lang"].unique().sort().to_list():
            others = "words of the same parts of speech" if "upos" in alike_in else "words"
            note(f"There is hardly any other value in {', '.join(langs)}, so unlabelled {others} are the contrast.")
        return words.select(pl.when("is_added").then(False).otherwise(mark)).to_series()

    def _with_value(self, name: str, values: pl.Series, value: str) -> pl.Series:
        """A word with both a wanted value and another, as in Gender=Fem,Masc, is on neither side."""
        known = values.explode().drop_nulls().value_counts(sort=True).to_series().to_list()
        wanted = {spelling_of(one.strip()) for one in value.split(",")}
        written = [one for one in known if spelling_of(one) in wanted]
        if missing := wanted - set(map(spelling_of, written)):
            raise InputError(
                f"No word has the {name} {min(missing)!r}. The commonest values are {', '.join(known[:20]) or 'none'}. "
                "A second condition goes in --among."
            )
        is_wanted = values.list.eval(pl.element().is_in(written))
        return pl.select(pl.when(is_wanted.list.any() == is_wanted.list.all()).then(is_wanted.list.all())).to_series()

    def _listed(self, listed: Sequence[str]) -> pl.Series:
        wanted = {spelling_of(word.strip()) for word in listed} - {""}
        spellings = _respelled(self.words["word"], "word")
        missing = sorted(wanted - set(spellings.unique()))
        shown = ", ".join(map(repr, missing[:10])) + ", ..." * (len(missing) > 10)
        if len(missing) == len(wanted):
            raise InputError(
                f"The corpus has none of the words {shown or 'of an empty list'}. If a file is meant, check its path."
            )
        if missing:
            note(f"Not in the corpus: {shown}.")
        return spellings.is_in(list(wanted))

    def _condition(self, condition: str) -> pl.Series:
        query = f"SELECT ({condition}\n) FROM words LEFT JOIN sentences USING (sentence_id, lang) ORDER BY word_id"
        marks = self._store.sql(query).to_series()
        if marks.dtype != pl.Boolean:
            raise InputError(f"{condition} is not true or false for a word. Write a condition, such as position = 1.")
        return marks

    def _table_column(self, path: Path, name: str) -> pl.Series | None:
        """The table's other columns say which words a row is about: a word, a lemma, a line, or one occurrence."""
        if not path.is_file():
            raise InputError(f"The table of labels {path} does not exist.")
        table = read_table(path.read_bytes(), path.name, _is_header, self._encoding)
        if table is None:
            raise InputError(f"{path} needs a header with a column of labels and one of {', '.join(_KEY_COLUMNS)}.")
        header, name = [cell.lower() for cell in table.header], name.lower()
        keys = [key for key in _KEY_COLUMNS if key in header]
        if name not in header or name in keys:
            return None
        cells = [[row.cells[header.index(column)] for column in (*keys, name)] for row in table.rows]
        rows = pl.DataFrame(cells, dict.fromkeys([*keys, "value"], pl.String), orient="row").filter(
            pl.col("value") != ""
        )
        rows = rows.with_columns(_respelled(rows[key], key) for key in keys).group_by(keys).agg("value")
        words = pl.DataFrame([_respelled(self.words[key], key) for key in keys])
        if n_unmatched := len(rows.join(words, on=keys, how="anti")):
            note(f"{n_unmatched:,} of the {len(rows):,} entries of {path} match no word in their {' and '.join(keys)}.")
        return words.join(rows, on=keys, how="left", maintain_order="left")["value"]


def _is_header(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(cell.lower() in _KEY_COLUMNS for cell in cells)


def _respelled(column: pl.Series, key: str) -> pl.Series:
    """The column as text, in the one spelling under which its values are compared."""
    text = column.cast(pl.String).fill_null("")
    respell = find_language_tag if key == "lang" else spelling_of
    return text.replace({value: respell(value) or value for value in text.unique()})

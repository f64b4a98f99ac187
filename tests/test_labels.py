import csv
import io
import json

import polars as pl
import pytest

from icadb import queries
from icadb.analysis import ica
from icadb.common.errors import InputError


def axis_named(warehouse, layer, start):
    return warehouse.sql(f"SELECT axis FROM axes WHERE layer = {layer} AND name LIKE '{start}%'").item()


def test_a_label_follows_its_axis_through_refits_and_waits_while_it_is_gone(writable):
    queries.label(writable, 2, axis_named(writable, 2, "-ααα"), "alpha", note="a suffix")
    queries.label(writable, 2, axis_named(writable, 2, "ru:"), "Russian")
    ica(writable, layers=2, components=2, overwrite=True)
    assert writable.sql("SELECT axis, note FROM labels WHERE label = 'alpha'").rows() == [(None, "a suffix")]
    ica(writable, layers=2, seed=5, overwrite=True)
    placed = dict(writable.sql("SELECT label, axis FROM labels").rows())
    assert placed == {"alpha": axis_named(writable, 2, "-ααα"), "Russian": axis_named(writable, 2, "ru:")}


def test_relabelling_replaces_and_an_empty_label_removes(writable):
    queries.label(writable, 1, 3, "first", note="kept")
    queries.label(writable, 1, 3, "second")
    assert queries.labels(writable).select("axis", "label", "note").rows() == [(3, "second", "kept")]
    assert queries.axes(writable).filter(pl.col("label").is_not_null())["axis"].to_list() == [3]
    queries.label(writable, 1, 3, "")
    assert queries.labels(writable).is_empty()


def test_a_label_may_begin_with_a_hyphen_and_one_without_an_axis_can_be_forgotten(writable, icadb, tmp_path):
    where = ["-w", writable.layout.root]
    for text in ("-ing forms", "-wh words", "-ish"):
        assert text in icadb("label", 1, 1, text, *where).stdout
    assert "No such option" in icadb("label", 1, 1, "--nte", *where).stderr
    (tmp_path / "labels.csv").write_text("layer,axis,label,top_words\n1,,-ish,no such words\n")
    queries.import_labels(writable, tmp_path / "labels.csv")
    assert icadb("label", "--forget", "-ish", *where).exit_code == 0
    assert queries.labels(writable)["axis", "label"].rows() == [(1, "-ish")]


def test_exported_labels_return_to_the_same_words_whatever_the_numbers(writable, tmp_path):
    texts = ["=SUM(A1)", "'-quoted", '名前, "name"\nnom']
    for axis, text in enumerate(texts, 1):
        queries.label(writable, 3, axis, text)
    expected, file = queries.labels(writable), tmp_path / "labels.csv"
    queries.export_labels(writable, file)
    for axis in (1, 2, 3):
        queries.label(writable, 3, axis, "")
    file.write_bytes(file.read_bytes().replace(b"\n3,1,", b"\n3,9,") + b'3,4,"lost",,"no such words"\n')
    for _ in range(2):
        assert queries.import_labels(writable, file) == 4
    assert queries.labels(writable)[:3].equals(expected)
    assert queries.labels(writable)[3:].select("axis", "label").rows() == [(None, "lost")]


def test_a_spreadsheets_label_file_is_read_and_a_wrong_one_changes_nothing(writable, tmp_path):
    file = tmp_path / "labels.csv"
    file.write_bytes("My labels\r\n\r\nLabel;Layer;Axis\r\n天気;1;2\r\n;;\r\n".encode("utf-16"))
    queries.import_labels(writable, file)
    for rows, message in (("1,99,b", "line 3.*no axis 99"), ("x,1,b", "whole number"), ("1,5,b", "same axis")):
        file.write_text(f"layer,axis,label\n1,5,a\n{rows}\n")
        with pytest.raises(InputError, match=message):
            queries.import_labels(writable, file)
    assert queries.labels(writable).select("layer", "axis", "label").rows() == [(1, 2, "天気")]


def test_csv_is_safe_in_a_spreadsheet_and_the_other_formats_are_exact(fitted):
    texts = ["=1+1", "-ing", "@x", "+1", "\t=1", "銀行", "a;=1"]
    query = "SELECT unnest([" + ", ".join(f"'{text}'" for text in texts) + ']) AS "=text", -1.5::DOUBLE AS number'

    def exported(format):
        queries.export(fitted, query, file := io.BytesIO(), format)
        return file.getvalue()

    assert exported("csv").startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(io.StringIO(exported("csv").decode("utf-8-sig")))
    assert header == ["'=text", "number"]
    assert rows == [[text, "-1.5"] for text in ["'=1+1", "'-ing", "'@x", "'+1", "'\t=1", "銀行", "a;=1"]]
    assert json.loads(exported("json")) == [{"=text": text, "number": -1.5} for text in texts]
    assert pl.read_parquet(exported("parquet"))["=text"].to_list() == texts

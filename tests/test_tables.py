"""Tables for people: in the terminal, in LaTeX and in Markdown."""

import shutil
import subprocess

import polars as pl
import pytest
from markdown_it import MarkdownIt

from icadb import queries
from icadb.cli.printing import FORMATS, print_frame
from icadb.common.errors import InputError
from icadb.common.stability import UNSTABLE_BELOW

TEXTS = [
    "[2pt] first",
    "* a & b % c",
    r"\input{x} $y$ #1",
    "a_b _c_ ^^41 ~",
    "<b>x</b> | &amp; `z`",
    "--- !` ,, ''",
    '"quoted" ![i](x) www.example.org',
    "(x) **bold** ~~gone~~",
]
AXES = pl.DataFrame({"axis": [1, 2, 3], "stability": [UNSTABLE_BELOW, UNSTABLE_BELOW - 0.01, None], "skew": -1.5})


def printed(capsysbinary, frame, format):
    print_frame(frame, format)
    return capsysbinary.readouterr().out.decode()


def test_markdown_cells_render_as_the_text_that_went_in(capsysbinary):
    table = printed(capsysbinary, pl.DataFrame({"*a*|b": TEXTS}), "markdown")
    cells = [token.children for token in MarkdownIt("js-default", {"html": True}).parse(table) if token.children]
    assert {part.type for cell in cells for part in cell} == {"text"}
    assert ["".join(part.content for part in cell) for cell in cells] == ["*a*|b", *TEXTS]


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and poppler")
def test_latex_cells_are_typeset_as_the_text_that_went_in(capsysbinary, tmp_path):
    table = printed(capsysbinary, pl.DataFrame({"a&b": TEXTS}), "latex")
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "table.tex").write_text(document)
    subprocess.run(["pdflatex", "-halt-on-error", "table.tex"], cwd=tmp_path, check=True, capture_output=True)
    text = subprocess.run(["pdftotext", "-layout", "table.pdf", "-"], cwd=tmp_path, capture_output=True, text=True)
    for expected in ("a&b", "[2pt] first", "* a & b % c", r"\input{x} $y$ #1", "<b>x</b> | &amp;", "---", '"quoted"'):
        assert expected.replace(" ", "") in text.stdout.replace(" ", "")


def test_a_latex_table_has_booktabs_rules_and_numbers_on_the_right(capsysbinary):
    frame = pl.DataFrame({"top_word": ["50%"], "r": [-0.25]})
    assert printed(capsysbinary, frame, "latex").splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"top\_word & r \\",
        r"\midrule",
        r"50\% & $-$0.250 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize(("format", "mark"), [("table", "*"), ("latex", r"\rlap{*}"), ("markdown", r"\*")])
def test_unstable_axes_are_starred_and_the_star_is_explained(capsysbinary, format, mark):
    table = printed(capsysbinary, AXES, format)
    assert [axis for axis in (1, 2, 3) if f"{axis}{mark}" in table] == [2]
    assert f"stability below {UNSTABLE_BELOW}" in table
    assert "*" not in printed(capsysbinary, AXES.filter(pl.col("axis") != 2), format)
    assert "*" not in printed(capsysbinary, AXES, "csv")


def test_the_ending_of_a_file_chooses_its_format(fitted, tmp_path):
    starts = {"csv": b"\xef\xbb\xbf", "json": b"[", "parquet": b"PAR1", "tex": b"\\begin", "MD": b"| one |"}
    assert len(starts) == len(FORMATS) - 1
    for suffix, start in starts.items():
        queries.export(fitted, "SELECT 1 AS one", tmp_path / f"out.{suffix}")
        assert (tmp_path / f"out.{suffix}").read_bytes().startswith(start)
    with pytest.raises(InputError, match=r"\.tex \.md"):
        queries.export(fitted, "SELECT 1", tmp_path / "out.xlsx")
    with pytest.raises(InputError, match="Add a LIMIT"):
        queries.export(fitted, "FROM range(1000000000)", tmp_path / "long.md")
    assert not (tmp_path / "long.md").exists()


def test_commands_print_their_tables_for_documents(fitted, icadb, tmp_path):
    where = ["-w", fitted.layout.root]
    for command in (["report"], ["top", 1, 1], ["trace", 1, 1], ["sql", "FROM layers"]):
        assert icadb(*command, *where, "--format", "latex").stdout.startswith(r"\begin{tabular}")
        assert icadb(*command, *where, "--format", "markdown").stdout.startswith("| ")
    icadb("sql", "SELECT '5%' AS share", *where, "--out", tmp_path / "table.tex")
    assert r"5\% \\" in (tmp_path / "table.tex").read_text()

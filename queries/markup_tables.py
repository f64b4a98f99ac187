"""Tables to paste into a paper or a web page. No cell is ever read as markup."""

import re
from collections.abc import Sequence
from typing import Any

from icadb.common.cells import UNSTABLE_NOTE, as_text, is_number, numeric_columns, unstable_cells

Rows = Sequence[Sequence[Any]]

_LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "#$%&_{}"},
        # At the start of a row, the rule or line break before it would take these as its own.
        **{character: "{" + character + "}" for character in "[*("},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",  # the text fonts of OT1 have only curly quotes
    }
)
_LATEX_LIGATURE = re.compile(r"([-',])(?=\1)")
# An underscore inside a word is no markup. The last two alternatives keep addresses from becoming links.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.")


def latex_table(columns: Sequence[str], rows: Rows) -> str:
    """A `tabular` for the booktabs package."""
    unstable = unstable_cells(columns, rows)
    alignment = "".join("r" if numeric else "l" for numeric in numeric_columns(columns, rows))
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", " & ".join(map(_latex, columns)) + r" \\", r"\midrule"]
    for number, row in enumerate(rows):
        cells = (_latex(value) + r"\rlap{*}" * ((number, place) in unstable) for place, value in enumerate(row))
        lines.append(" & ".join(cells) + r" \\")
    lines.append(r"\bottomrule")
    if unstable:
        lines.append(rf"\multicolumn{{{len(columns)}}}{{l}}{{\footnotesize * {UNSTABLE_NOTE}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])


def markdown_table(columns: Sequence[str], rows: Rows) -> str:
    """A table in GitHub's Markdown."""
    unstable = unstable_cells(columns, rows)
    lines = [
        [_markdown(name) for name in columns],
        ["---:" if numeric else "---" for numeric in numeric_columns(columns, rows)],
    ]
    for number, row in enumerate(rows):
        lines.append([_markdown(value) + r"\*" * ((number, place) in unstable) for place, value in enumerate(row)])
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    return f"{table}\n\\* {UNSTABLE_NOTE}\n" if unstable else table


def _latex(value: Any) -> str:
    if is_number(value):
        return as_text(value).replace("-", "$-$")
    return _LATEX_LIGATURE.sub(r"\1{\\kern0pt}", as_text(value).translate(_LATEX_ESCAPES))


def _markdown(value: Any) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", as_text(value))

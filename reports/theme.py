"""What all charts share: colours, type, and the way that rows get into a chart."""

from typing import TypeAlias

import altair as alt
import polars as pl

from icadb.common.errors import InputError

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart

PAPER, INK, MUTED, RULE = "#ffffff", "#1d2733", "#5a6675", "#e4e7eb"
# The hues are Okabe and Ito's, for colour-blind readers. Each kind also has its own lightness, for greyscale print.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#df8f00", "#0c6349", "#c4619b"
RUST, PLUM, GREY = "#7a1f12", "#2c1745", "#cbd0d7"
KIND_COLOURS = {
    "meaning": BLUE,
    "form": ORANGE,
    "word": "#fbe7a6",
    "grammar": RUST,
    "language": GREEN,
    "position": PINK,
    "narrow": "#74c0ec",
    "outlier": PLUM,
    "mixed": GREY,
}
BLUES = ["#f3f7fb", "#a9cde6", "#3f93c6", "#08467a"]
# What a page draws in place of each colour where the reader prefers a dark theme.
DARK = {
    PAPER: "#1b2129",
    INK: "#e6eaef",
    MUTED: "#a3aebb",
    RULE: "#333c48",
    BLUE: "#3d9be0",
    GREEN: "#2bb58a",
    RUST: "#e0604a",
    PLUM: "#9d7fe0",
    GREY: "#6b7684",
    **dict(zip(BLUES, ["#222b36", "#24557d", "#3b8fc4", "#b5e0ff"], strict=True)),
}
WIDTH, HEIGHT = 360, 220
SMALLEST_TEXT = 11  # in pixels; sizing.py counts on it

_CAPTION = {"titleColor": MUTED, "titleFontSize": 12, "titleFontWeight": "normal", "labelFontSize": 12}
_CONFIG = {
    "font": "Helvetica Neue, Arial, Liberation Sans, sans-serif",
    "background": PAPER,
    "view": {"stroke": None},
    "axis": {**_CAPTION, "labelColor": MUTED, "gridColor": RULE, "domain": False, "ticks": False, "labelPadding": 6},
    "axisX": {"labelAngle": 0, "grid": False, "labelOverlap": True, "labelSeparation": 3, "titlePadding": 8},
    "axisY": {"tickCount": 5, "titlePadding": 8},
    "legend": {
        **_CAPTION,
        "labelColor": INK,
        "orient": "bottom",
        "offset": 10,
        "gradientThickness": 8,
        "gradientLength": 120,
    },
    "header": {"labelColor": INK, "labelFontSize": 13, "labelFontWeight": "bold", "title": None},
    "title": {"color": INK, "fontSize": 13},
    "text": {"color": INK, "fontSize": 12},
}


class NothingToDraw(InputError):
    """The warehouse lacks what a chart needs. The report shows the message in the chart's place."""


def finish(chart: Chart, rows: pl.DataFrame, description: str, sql: str | None = None) -> Chart:
    """Give a chart its look, its rows, and under `usermeta` the SQL that they came from."""
    done = chart.properties(description=description, usermeta={"sql": sql})
    # Named, so that the page can swap them; set afterwards, so that Altair neither limits nor validates them.
    done.data = alt.InlineData(name="rows", values=[])
    done.data.values = chart_values(rows)
    done.config = _CONFIG
    return done


def chart_values(rows: pl.DataFrame) -> list[dict[str, object]]:
    return rounded(rows).with_columns(drawable(column) for column in rows if column.dtype == pl.String).to_dicts()


def colours(by_value: dict[str, str]) -> alt.Scale:
    return alt.Scale(domain=list(by_value), range=list(by_value.values()))


def kind_colour(rows: pl.DataFrame) -> alt.Color:
    present = {kind: colour for kind, colour in KIND_COLOURS.items() if kind in rows["kind"]}
    return alt.Color("kind:N", scale=colours(present), title=None).legend(columns=4, columnPadding=6)


def drawable(text: pl.Series) -> pl.Series:
    """SVG cannot hold control characters, and a notebook writes a chart unescaped into a script element."""
    printable = text.str.replace_all(r"[\p{Cc}\x{fffe}\x{ffff}]", "\ufffd")
    return printable.str.replace_all("<([/!])", "<\u2060$1")  # the word joiner is invisible


def rounded(rows: pl.DataFrame) -> pl.DataFrame:
    """Short numbers, and no NaN, which JSON lacks."""
    return rows.with_columns(pl.col(pl.Float32, pl.Float64).cast(pl.Float64).fill_nan(None).round(4))

"""What all charts share: colours, type, and the way that rows get into a chart."""

from typing import TypeAlias

import altair as alt
import polars as pl

Chart: TypeAlias = alt.Chart | alt.LayerChart | alt.FacetChart

INK, MUTED, RULE = "#1d2733", "#5a6675", "#e4e7eb"
# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#b9c0c9"
KIND_COLOURS = {
    "meaning": BLUE,
    "form": ORANGE,
    "language": "#009e73",
    "position": "#cc79a7",
    "narrow": "#56b4e9",
    "mixed": GREY,
}
BLUES = ["#f3f7fb", "#a9cde6", "#3f93c6", "#08467a"]
WIDTH, HEIGHT = 360, 220

_CAPTION = {"titleColor": MUTED, "titleFontSize": 12, "titleFontWeight": "normal", "labelFontSize": 12}
_CONFIG = {
    "font": "Helvetica Neue, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "axis": {**_CAPTION, "labelColor": MUTED, "gridColor": RULE, "domain": False, "ticks": False, "labelPadding": 6},
    "axisX": {"labelAngle": 0, "grid": False, "labelOverlap": True, "titlePadding": 8},
    "axisY": {"tickCount": 5, "titlePadding": 8},
    "legend": {**_CAPTION, "labelColor": INK, "orient": "bottom", "gradientThickness": 8, "gradientLength": 120},
    "header": {"labelColor": INK, "labelFontSize": 13, "labelFontWeight": "bold", "title": None},
    "text": {"color": INK, "fontSize": 12},
}


def finish(chart: Chart, rows: pl.DataFrame, description: str, sql: str | None = None) -> Chart:
    """Give a chart its look, its rows, and under `usermeta` the SQL that they came from."""
    done = chart.properties(description=description, usermeta={"sql": sql})
    texts = [drawable(column) for column in rows if column.dtype == pl.String]
    # Named, so that the page can swap them; as plain values, so that Altair's limit on rows does not apply.
    done.data = alt.InlineData(name="rows", values=rounded(rows).with_columns(texts).to_dicts())
    done.config = _CONFIG
    return done


def colours(by_value: dict[str, str]) -> alt.Scale:
    return alt.Scale(domain=list(by_value), range=list(by_value.values()))


def kind_colour(rows: pl.DataFrame) -> alt.Color:
    present = {kind: colour for kind, colour in KIND_COLOURS.items() if kind in rows["kind"]}
    return alt.Color("kind:N", scale=colours(present), title=None).legend(columns=3)


def drawable(text: pl.Series) -> pl.Series:
    """SVG cannot hold control characters, and a notebook writes a chart unescaped into a script element."""
    printable = text.str.replace_all(r"[\p{Cc}\x{fffe}\x{ffff}]", "\ufffd")
    return printable.str.replace_all("<([/!])", "<\u2060$1")  # the word joiner is invisible


def rounded(rows: pl.DataFrame) -> pl.DataFrame:
    """Short numbers, and no NaN, which JSON lacks."""
    return rows.with_columns(pl.col(pl.Float32, pl.Float64).cast(pl.Float64).fill_nan(None).round(4))

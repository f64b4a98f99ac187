"""The bar chart and the matrix that several figures fill."""

import altair as alt

from icadb.reports.theme import BLUES, HEIGHT, INK, PAPER, SMALLEST_TEXT, WIDTH

_DARK_FROM = 0.66  # of the colour scale


def bars(count: int) -> alt.Chart:
    """A bar chart whose bars stay slim when there are few."""
    width = alt.RelativeBandSize(min(0.85, 0.14 * count))
    return alt.Chart(mark=alt.MarkDef("bar", width=width, stroke=PAPER, strokeWidth=0.5), width=WIDTH, height=HEIGHT)


def matrix(
    base: alt.Chart, field: str, title: str, highest: float, height: int, counts: bool = False
) -> alt.LayerChart:
    """Cells shaded from 0 to `highest`, with their numbers where they are large enough to hold them."""
    power = 0.5 if counts else 1  # a few large counts would leave the others white
    scale = alt.Scale(type="pow", exponent=power, domain=[0, highest], range=BLUES, interpolate="lab", clamp=True)
    cells = base.mark_rect(stroke=PAPER).encode(alt.Color(f"{field}:Q", scale=scale, title=title))
    is_dark = alt.datum[field] >= highest * _DARK_FROM ** (1 / power)
    number = f"datum.{field}" if counts else f"replace(format(datum.{field}, '.2f'), regexp('0(?=[.])|[.]00$'), '')"
    has_room = f"bandwidth('x') >= 19 && bandwidth('y') >= {SMALLEST_TEXT}"
    numbers = base.mark_text(fontSize=SMALLEST_TEXT, text=alt.ExprRef(f"{has_room} ? {number} : ''"))
    numbers = numbers.encode(color=alt.when(is_dark).then(alt.value(PAPER)).otherwise(alt.value(INK)))
    return alt.LayerChart(layer=[cells, numbers], width=WIDTH, height=height)

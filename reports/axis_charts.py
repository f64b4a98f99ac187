"""Charts of a single axis."""

import altair as alt

from icadb.queries.named import require_axis
from icadb.reports.statements import statement
from icadb.reports.theme import BLUE, WIDTH, Chart, finish
from icadb.warehouse import Location


def distribution_chart(warehouse: Location, layer: int, axis: int) -> Chart:
    """An axis's scores over all words, on a logarithmic count so that the tail shows."""
    sql = statement("distribution", layer=layer, axis=axis)
    chart = (
        alt.Chart(width=WIDTH, height=150)
        .transform_calculate(step="(datum.max - datum.min) / length(datum.histogram)")
        .transform_flatten(["histogram"], as_=["words"])
        .transform_window(bin="row_number()")
        .transform_calculate(low="datum.min + (datum.bin - 1) * datum.step", high="datum.min + datum.bin * datum.step")
        .mark_bar(color=BLUE, binSpacing=1)
        .encode(
            alt.X("low:Q", bin="binned", title="Score (standard deviations)").axis(tickCount=6, format="~r"),
            alt.X2("high"),
            alt.Y("words:Q", title="Words", stack=None)
            .scale(type="symlog", nice=False)
            .axis(values=[10**power for power in range(1, 10)], labelExpr="format(datum.value, '~s')", tickCount=20),
            tooltip=[
                alt.Tooltip("low:Q", title="from", format=".1f"),
                alt.Tooltip("high:Q", title="to", format=".1f"),
                alt.Tooltip("words:Q", format=","),
            ],
        )
    )
    return finish(chart, require_axis(warehouse, layer, axis).sql(sql), "Histogram of the axis's scores", sql)

"""Saves a chart as a file for a paper."""

from pathlib import Path
from xml.etree import ElementTree

from icadb.common.errors import InputError
from icadb.common.output import output_file
from icadb.reports.fonts import require_fonts
from icadb.reports.pages import VEGA_LITE_VERSION, Destination
from icadb.reports.theme import Chart

_PNG_SCALE = 3  # about 300 dots an inch at the chart's natural size


def save_figure(chart: Chart, out: Destination) -> Path:
    """Write SVG, PNG, PDF or Vega-Lite JSON, by the name's ending. Text that no font can draw is refused."""
    path = Path(out).expanduser()
    suffix = path.suffix.lower()
    if suffix not in (".svg", ".png", ".pdf", ".json"):
        raise InputError(f"Cannot tell a format from {path.name!r}. End the name in .svg, .png, .pdf or .json.")
    with output_file(path) as file:
        file.write(chart.to_json(ensure_ascii=False).encode() if suffix == ".json" else _drawn(chart, suffix))
    return path


def _drawn(chart: Chart, suffix: str) -> bytes:
    import vl_convert

    svg = vl_convert.vegalite_to_svg(chart.to_dict(), vl_version=VEGA_LITE_VERSION)
    require_fonts("".join(ElementTree.fromstring(svg).itertext()))
    if suffix == ".png":
        return vl_convert.svg_to_png(svg, scale=_PNG_SCALE)
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg.encode()

"""Saves a chart as a file for a paper."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

from icadb.common.errors import InputError
from icadb.common.output import output_file
from icadb.common.progress import note
from icadb.reports.fonts import require_fonts
from icadb.reports.pages import VEGA_LITE_VERSION, Destination
from icadb.reports.sizing import Spec, Width, laid_out
from icadb.reports.theme import Chart

_DOTS_AN_INCH = 450
_PAGE_HEIGHT = 700  # in points
_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)"')


def save_figure(chart: Chart, out: Destination, width: Width | None = None) -> Path:
    """Write SVG, PNG, PDF or Vega-Lite JSON, by the name's ending. Text that no font can draw is refused.

    `width` is "column", "page" or a number of points; by default the narrowest of these that suits the chart.
    At that width no text is smaller than 7 points.
    """
    path = Path(out).expanduser()
    suffix = path.suffix.lower()
    if suffix not in (".svg", ".png", ".pdf", ".json"):
        raise InputError(f"Cannot tell a format from {path.name!r}. End the name in .svg, .png, .pdf or .json.")
    with output_file(path) as file:
        spec, points = laid_out(chart.to_dict(), width, lambda trial: _size(_svg(trial))[0])
        if suffix == ".json":
            file.write(json.dumps(spec, ensure_ascii=False, indent=2).encode())
        else:
            file.write(_drawn(_svg(spec), points, suffix))
    return path


def _drawn(svg: str, points: float, suffix: str) -> bytes:
    import vl_convert

    require_fonts("".join(ElementTree.fromstring(svg).itertext()))
    drawn_width, drawn_height = _size(svg)
    height = drawn_height * points / drawn_width
    if height > _PAGE_HEIGHT:
        note(f"The figure is {height:.0f} points tall, which is more than a page. Show fewer layers or words.")
    unit = "pt" if suffix == ".svg" else ""  # the converters take a plain number for points
    svg = _SIZE.sub(f'width="{points:g}{unit}" height="{height:g}{unit}"', svg, count=1)
    if suffix == ".png":
        return vl_convert.svg_to_png(svg, ppi=_DOTS_AN_INCH)
    return vl_convert.svg_to_pdf(svg) if suffix == ".pdf" else svg.encode()


def _svg(spec: Spec) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, vl_version=VEGA_LITE_VERSION)


def _size(svg: str) -> tuple[float, float]:
    width, height = _SIZE.findall(svg)[0]
    return float(width), float(height)

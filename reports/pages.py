"""Puts a template, its styles, its scripts and its data into one HTML file that needs no network."""

import base64
import gzip
import json
import os
import unicodedata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt

from icadb.common.cells import UNSTABLE_NOTE
from icadb.common.output import output_file
from icadb.common.stability import UNSTABLE_BELOW
from icadb.reports.theme import DARK, KIND_COLOURS, Chart

Destination = str | os.PathLike[str]

# Major and minor, as vl-convert names the version that Altair writes.
VEGA_LITE_VERSION = ".".join(alt.VEGALITE_VERSION.split(".")[:2])

_FOLDER = Path(__file__).parent


def write_page(
    name: str, out: Destination, charts: Mapping[str, Chart], styles: str | None = None, **context: Any
) -> Path:
    """Render templates/NAME.html with styles/NAME.css. A page that has charts starts scripts/NAME.js."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_FOLDER / "templates", _FOLDER / "styles"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(packed=_packed, count="{:,}".format, direction=_direction)
    environment.globals.update(sentence=_sentence, unstable_below=UNSTABLE_BELOW, unstable_note=UNSTABLE_NOTE)
    html = environment.get_template(f"{name}.html").render(
        page=name,
        styles=styles or name,
        charts={key: chart.to_dict(validate=False) for key, chart in charts.items()},
        kind_colours=KIND_COLOURS,
        dark_colours=DARK,
        modules=_modules(),
        vega=_vega() if charts else None,
        **context,
    )
    with output_file(out) as file:
        file.write(html.encode())
    return Path(out).expanduser()


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?")) else f"{text}."


def _direction(text: str) -> str:
    """By most letters: `dir="auto"` goes by the first, which in an Arabic sentence may be a Latin name's."""
    classes = [unicodedata.bidirectional(character) for character in text]
    return "rtl" if classes.count("R") + classes.count("AL") > classes.count("L") else "ltr"


def _packed(data: object) -> str:
    """JSON, gzipped, as base64: a third of the size, and with no character that HTML could read as markup."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


@cache
def _vega() -> str:
    import vl_convert

    return vl_convert.javascript_bundle(vl_version=VEGA_LITE_VERSION)  # type: ignore[call-arg]


def _modules() -> dict[str, str]:
    """An import map that holds the scripts themselves, so that they stay ES modules without a bundler."""
    return {
        f"icadb/{script.name}": f"data:text/javascript;base64,{base64.b64encode(script.read_bytes()).decode()}"
        for script in sorted((_FOLDER / "scripts").glob("*.js"))
    }

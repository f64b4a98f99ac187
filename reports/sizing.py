"""Lays a chart out for a width on paper. The text keeps its size, and the panels shrink or stack."""

import math
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any

from icadb.common.errors import InputError
from icadb.reports.theme import HEIGHT

Spec = dict[str, Any]
Width = str | float

WIDTHS = {"column": 218, "page": 453}  # in points: the 7.7 cm and 16 cm of ACL's two-column page
POINTS_A_PIXEL = 2 / 3  # which sets the theme's smallest text at 7.3 points

_MOST_POINTS = 2000
_NARROWEST_PANEL, _WIDEST_CELL, _DIGIT_WIDTH = 190, 44, 7  # in pixels
_MARGIN = 1


def points_of(width: Width) -> float:
    try:
        points = float(WIDTHS.get(str(width)) or str(width).removesuffix("pt"))
    except ValueError:
        points = math.nan
    if not 0 < points <= _MOST_POINTS:
        raise InputError(f"The width is column, page, or a number of points up to {_MOST_POINTS}, not {width!r}.")
    return points


def laid_out(spec: Spec, width: Width | None, measure: Callable[[Spec], float]) -> tuple[Spec, float]:
    """The spec for that width, and the width in points. `measure` draws a spec and gives its width in pixels."""
    panel = spec.get("spec", spec)
    n_cells = max((row.get("column", 1) for row in _rows(spec)), default=1) if _has_cells(panel) else 0
    digits = max([2, *(len(row.get("heading", "")) for row in _rows(spec))])
    narrowest = n_cells * digits * _DIGIT_WIDTH or _NARROWEST_PANEL

    @cache
    def width_with(columns: int, panel_width: float) -> float:
        return measure(_resized(spec, columns, panel_width, n_cells))

    one_panel = width_with(1, narrowest)
    least = math.ceil(one_panel * POINTS_A_PIXEL)
    points = _default_width(spec, least) if width is None else points_of(width)
    if points < least:
        raise InputError(
            f"With text of 7 points this figure needs a width of {least} points, and {points:g} are given. "
            "Give it more, or show fewer axes."
        )
    pixels = max(one_panel, points / POINTS_A_PIXEL)  # they may differ by rounding
    n_panels = len({row[spec["facet"]["field"]] for row in _rows(spec)}) if "facet" in spec else 1
    columns = min(n_panels, math.ceil(pixels / one_panel))
    while (spare := pixels - width_with(columns, narrowest)) < 0:
        columns -= 1
    # A legend may have been wider than the narrowest panel, so a curve's panel starts too wide and shrinks.
    trial = min(n_cells * _WIDEST_CELL, narrowest + spare / columns) if n_cells else max(narrowest, pixels / columns)
    while (excess := width_with(columns, trial) - pixels) > 0:
        trial = max(narrowest, trial - math.ceil(excess / columns))
    margin = _MARGIN - excess / 2  # the width is exact, so that LaTeX has nothing to scale
    padding = {"left": margin, "right": margin, "top": _MARGIN, "bottom": _MARGIN}
    return {**_resized(spec, columns, trial, n_cells), "padding": padding}, points


def _default_width(spec: Spec, least: float) -> float:
    """A column where that will do. A grid of heatmaps would be far too tall in one."""
    is_grid = "facet" in spec and _has_cells(spec["spec"])
    return WIDTHS["column"] if least <= WIDTHS["column"] and not is_grid else max(least, WIDTHS["page"])


def _resized(spec: Spec, columns: int, panel_width: float, n_cells: int) -> Spec:
    sized = {**deepcopy({**spec, "data": None}), "data": spec["data"], "padding": _MARGIN}
    panel = sized.get("spec", sized)
    panel["width"] = {"step": panel_width // n_cells} if n_cells else panel_width
    if panel.get("height") == HEIGHT:
        panel["height"] = min(HEIGHT, round(0.56 * panel_width))
    if "facet" in sized:
        sized["columns"] = columns
    return sized


def _has_cells(panel: Spec) -> bool:
    return isinstance(panel.get("width"), dict)


def _rows(spec: Spec) -> list[dict[str, Any]]:
    return list(spec["data"].get("values", []))

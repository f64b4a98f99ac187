// The overview: the finding is in the HTML already, so this is the heatmap and its layer picker.
import { draw, onCellClick, specs } from "icadb/charts.js";
import { findAxis, layers, openingLayer, sql } from "icadb/data.js";
import { byId, element, fill, setAttribute } from "icadb/dom.js";
import { addressOf, axisSummary, decimal } from "icadb/parts.js";
import { showSql } from "icadb/sql.js";

const WORDS_SHOWN = 14;

for (const name of ["heatmap", "grid"]) onCellClick(name, (cell) => (location.hash = addressOf(cell)));

export async function showOverview(layer = openingLayer) {
  const cells = specs.grid.data.values.filter((cell) => cell.layer === layer);
  const leading = [...new Set(cells.map((cell) => cell.axis))].map((axis) => findAxis(layer, axis));
  const skewness = (axis) => element("span", { class: "score" }, `skewness ${decimal(axis.skew, 1)}`);
  fill(byId("heatmap-layer"), layer);
  fill(byId("leading-axes"), leading.map((axis) => axisSummary(axis, WORDS_SHOWN, skewness(axis))));
  byId("layer-picker").querySelectorAll("a").forEach((link, index) => {
    const step = index - layers.indexOf(layer);
    setAttribute(link, "aria-current", step === 0 && "true");
    setAttribute(link, "aria-keyshortcuts", { "-1": "ArrowLeft", 1: "ArrowRight" }[step]);
  });
  showSql("heatmap", sql.heatmap, { layer, axes: leading.map(({ axis }) => axis).join(", ") });
  await Promise.all([draw("trend"), draw("heatmap", cells)]);
}

// The overview: the finding is in the HTML already, so this is the heatmaps and their pickers.
import { draw, linkChart, setRows, specs } from "icadb/charts.js";
import { findAxis, grouped, layers, openingLayer, sql, typicalCells } from "icadb/data.js";
import { byId, element, fill, setAttribute } from "icadb/dom.js";
import { addressOf, axisSummary, decimal, searchAddress } from "icadb/parts.js";
import { showSql } from "icadb/sql.js";

const WORDS_SHOWN = 14;

const skewedCells = specs.grid.data.values;
const cellsByLayer = new Map([skewedCells, typicalCells].map((cells) => [cells, grouped(cells, "layer")]));
const overviewAddress = (layer, typical) => `#overview/${layer}${typical ? "/typical" : ""}`;

for (const name of ["heatmap", "grid"]) linkChart(name, { cell: addressOf, headings: addressOf, words: searchAddress });

export async function showOverview(layer = openingLayer, typical = false) {
  const allCells = typical ? typicalCells : skewedCells;
  const cells = cellsByLayer.get(allCells).get(layer) ?? [];
  const shown = [...new Set(cells.map((cell) => cell.axis))].map((axis) => findAxis(layer, axis));
  const skewness = (axis) => element("span", { class: "score" }, `skewness ${decimal(axis.skew, 1)}`);
  fill(byId("heatmap-layer"), layer);
  fill(byId("leading-axes"), shown.map((axis) => axisSummary(axis, WORDS_SHOWN, skewness(axis))));
  byId("no-typical").hidden = shown.length > 0;
  byId("heatmap-shown").hidden = shown.length === 0;
  showPickers(layer, typical);
  showSql("heatmap", sql.heatmap, { layer, axes: shown.map(({ axis }) => axis).join(", ") });
  showSql("grid", typical ? sql.typicalGrid : specs.grid.usermeta.sql);
  setRows("grid", allCells);
  setRows("heatmap", cells);
  await Promise.all([draw("trend"), draw("heatmap")]);
}

function showPickers(layer, typical) {
  byId("layer-picker").querySelectorAll("a").forEach((link, index) => {
    const step = index - layers.indexOf(layer);
    link.href = overviewAddress(layers[index], typical);
    setAttribute(link, "aria-current", step === 0 && "true");
    setAttribute(link, "aria-keyshortcuts", { "-1": "ArrowLeft", 1: "ArrowRight" }[step]);
  });
  for (const link of byId("axes-picker").querySelectorAll("a")) {
    link.href = overviewAddress(layer, "typical" in link.dataset);
    setAttribute(link, "aria-current", "typical" in link.dataset === typical && "true");
  }
  for (const text of document.querySelectorAll("[data-when]")) text.hidden = (text.dataset.when === "typical") !== typical;
}

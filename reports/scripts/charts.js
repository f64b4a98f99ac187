// Draws the Altair charts, each to the width of its place on the page.
import { unpack } from "icadb/packed.js";
import { showSql } from "icadb/sql.js";

const AXIS_WIDTH = 52;
const PADDING = 12;
const NARROWEST_PANEL = 340;
const WIDEST_PANEL = 680;
const HEATMAP_LABELS_WIDTH = 130;

export const specs = await unpack("packed-charts");

const drawn = new Map(); // by name: {width, rows, view}, where view is a promise
const clickHandlers = new Map();

for (const [name, spec] of Object.entries(specs)) showSql(name, spec.usermeta.sql ?? "");

const placeOf = (name) => document.querySelector(`[data-chart="${name}"]`);

/** Draw a chart, or give new rows to one that is drawn, which is far quicker. */
export async function draw(name, rows = drawn.get(name)?.rows ?? specs[name].data.values) {
  const width = placeOf(name).clientWidth;
  const last = drawn.get(name);
  if (!width || (last?.width === width && last.rows === rows)) return last?.view;
  // Each step waits for the one before it, so that the last request wins.
  const view = Promise.resolve(last?.view).then((old) => {
    if (last?.width === width) return old.data("rows", structuredClone(rows)).resize().runAsync();
    old?.finalize();
    return embed(name, rows, width);
  });
  drawn.set(name, { width, rows, view });
  return view;
}

/** Draw the charts that are on show, letting the browser paint and take input between them. */
export async function drawVisible() {
  for (const place of document.querySelectorAll("[data-chart]")) {
    await draw(place.dataset.chart);
    if (place.clientWidth) await new Promise((resume) => setTimeout(resume));
  }
}

export function onCellClick(name, handler) {
  placeOf(name)?.classList.add("clickable");
  clickHandlers.set(name, handler);
}

async function embed(name, rows, width) {
  const spec = fitted(structuredClone({ ...specs[name], data: { name: "rows", values: rows } }), width);
  const { view } = await vegaEmbed(placeOf(name), spec, { actions: false, renderer: "svg" });
  view.addEventListener("click", (_, item) => item?.datum?.axis && clickHandlers.get(name)?.(item.datum));
  return view;
}

/** Vega-Lite cannot fit panels to a width by itself. Charts sized by their cells keep their size. */
function fitted(spec, width) {
  if (!spec.facet) {
    return spec.width.step ? spec : { ...spec, width, autosize: { type: "fit-x", contains: "padding" } };
  }
  const distinct = (field) => new Set(spec.data.values.map((row) => row[field])).size;
  const step = spec.spec.width.step;
  const narrowest = step ? step * distinct("column") + HEATMAP_LABELS_WIDTH : NARROWEST_PANEL;
  spec.columns = Math.max(1, Math.min(distinct(spec.facet.field), Math.floor(width / narrowest)));
  if (step) return spec;
  const share = (width - PADDING + spec.spacing) / spec.columns - spec.spacing;
  spec.spec.width = Math.min(WIDEST_PANEL, share) - AXIS_WIDTH;
  if (width < 2 * NARROWEST_PANEL) spec.config.legend.direction = "vertical";
  return spec;
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawVisible, 150);
});

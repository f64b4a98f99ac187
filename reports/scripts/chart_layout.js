// Adapts a chart's spec to the width and the colours of the page.
import { byId } from "icadb/dom.js";

const AXIS_WIDTH = 52;
const PADDING = 12;
const NARROWEST_PANEL = 340;
const WIDEST_PANEL = 680;
const HEATMAP_LABELS_WIDTH = 115;

const darkColours = new Map(Object.entries(JSON.parse(byId("dark-colours").textContent)));

/** A copy of the spec, which has no rows yet. */
export const inColours = (spec, dark) =>
  JSON.parse(JSON.stringify({ ...spec, data: null }), (_, value) => (dark && darkColours.get(value)) || value);

/** Vega-Lite cannot fit panels to a width by itself. Heatmaps are sized by their cells, and keep their size. */
export function fitted(spec, width, printing) {
  if (!spec.facet) {
    return spec.width.step ? spec : { ...spec, width, autosize: { type: "fit-x", contains: "padding" } };
  }
  const distinct = (field) => new Set(spec.data.values.map((row) => row[field])).size;
  const step = spec.spec.width.step;
  if (step && printing) return spec; // the style sheet shrinks the grid to one sheet
  const narrowest = step ? step * distinct("column") + HEATMAP_LABELS_WIDTH : NARROWEST_PANEL;
  spec.columns = Math.max(1, Math.min(distinct(spec.facet.field), Math.floor(width / narrowest)));
  if (step) return spec;
  const share = (width - PADDING + spec.spacing) / spec.columns - spec.spacing;
  spec.spec.width = Math.min(WIDEST_PANEL, share) - AXIS_WIDTH;
  return spec;
}

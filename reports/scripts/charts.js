// Draws the Altair charts, each to the width of its place on the page.
import { fitted, inColours } from "icadb/chart_layout.js";
import { byId } from "icadb/dom.js";
import { unpack } from "icadb/packed.js";
import { showSql } from "icadb/sql.js";

const PRINT_WIDTH = 680;

export const specs = await unpack("packed-charts");

const drawn = new Map(); // by name: {look, rows, view}, where view is a promise
const chosenRows = new Map();
const linkers = new Map();
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let printing = false;

for (const [name, spec] of Object.entries(specs)) showSql(name, spec.usermeta.sql ?? "");

const placeOf = (name) => document.querySelector(`[data-chart="${name}"]`);
const chartNames = () => [...document.querySelectorAll("[data-chart]")].map((place) => place.dataset.chart);

/** The rows that a chart shows when it is next drawn. */
export function setRows(name, rows) {
  chosenRows.set(name, rows);
}

/** Draw a chart that is on show, or give new rows to one that is drawn, which is far quicker. */
export async function draw(name) {
  if (!placeOf(name)?.clientWidth) return;
  const rows = chosenRows.get(name) ?? specs[name].data.values;
  const width = printing ? PRINT_WIDTH : placeOf(name).clientWidth;
  const dark = prefersDark.matches && !printing;
  const look = `${width} ${dark}`;
  const last = drawn.get(name);
  if (last?.look === look && last.rows === rows) return last.view;
  // Each step waits for the one before it, so that the last request wins.
  const view = Promise.resolve(last?.view).then((old) => {
    if (last?.look === look) return old.data("rows", structuredClone(rows)).resize().runAsync();
    old?.finalize();
    return embed(name, structuredClone(rows), width, dark);
  });
  view.then(() => addLinks(name));
  drawn.set(name, { look, rows, view });
  return view;
}

/** Draw the charts that are on show, letting the browser paint and take input between them. */
export async function drawVisible() {
  for (const name of chartNames()) {
    if (await draw(name)) await new Promise((resume) => setTimeout(resume));
  }
}

/** `addresses` has a function from a row to an address for each named text mark, and as `cell` for the rest. */
export function linkChart(name, addresses) {
  placeOf(name)?.classList.add("clickable");
  linkers.set(name, addresses);
}

/** Real links, which Vega's are not: they take the focus, and open in a new tab. */
function addLinks(name) {
  for (const [mark, addressOf] of Object.entries(linkers.get(name) ?? {})) {
    for (const text of placeOf(name).querySelectorAll(`[class*="${mark}_marks"] text`)) {
      const link = document.createElementNS(text.namespaceURI, "a");
      link.setAttribute("href", addressOf(text.__data__.datum));
      link.textContent = text.textContent;
      text.replaceChildren(link);
    }
  }
}

async function embed(name, rows, width, dark) {
  const spec = fitted({ ...inColours(specs[name], dark), data: { name: "rows", values: rows } }, width, printing);
  const { view } = await vegaEmbed(placeOf(name), spec, { actions: false, renderer: "svg" });
  placeOf(name).classList.toggle("dark", dark);
  let pointer;
  view.addEventListener("pointerdown", (event) => (pointer = event.pointerType));
  view.addEventListener("click", (event, item) => {
    if (!item?.tooltip) return;
    const addressOf = linkers.get(name)?.cell;
    // A finger cannot hover, so a tap shows the values.
    if (pointer === "mouse" && addressOf) location.hash = addressOf(item.datum);
    else view.tooltip()(null, event, item, item.tooltip);
  });
  return view;
}

function hideValues() {
  byId("vg-tooltip-element")?.classList.remove("visible");
}

function setPrinting(value) {
  printing = value;
  for (const name of chartNames()) draw(name); // with no pause, since the browser does not wait
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawVisible, 150);
});
prefersDark.addEventListener("change", drawVisible);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
for (const type of ["hashchange", "scroll", "pointerdown"]) addEventListener(type, hideValues);

// Starts the explorer, and shows the view that the address names.
import { showAxis } from "icadb/axis.js";
import { drawVisible } from "icadb/charts.js";
import { findAxis, layers } from "icadb/data.js";
import { byId, setAttribute } from "icadb/dom.js";
import "icadb/keys.js";
import { showOverview } from "icadb/overview.js";
import { headers, nextOrder, showTable, tableAddress } from "icadb/table.js";

const reportTitle = document.title;
let lastView;

/** The view that an address names, the function that fills it, and a title where it has its own. */
function resolve(address) {
  const [path, query] = address.slice(1).split(/\?(.*)/);
  const [name, ...rest] = path.split("/");
  const [layer, number] = rest.map(Number);
  const axis = findAxis(layer, number);
  if (name === "axis" && axis) return { name, show: () => showAxis(axis), title: `Layer ${layer}, axis ${number}` };
  if (name === "axes") return { name, show: () => showTable(new URLSearchParams(query)) };
  if (name === "layers") return { name, show: drawVisible };
  if (name === "about") return { name };
  if (["", "overview"].includes(name) && (layer === undefined || layers.includes(layer))) {
    return { name: "overview", show: () => showOverview(layer) };
  }
  return { name: "unknown" };
}

async function route() {
  const start = performance.now();
  const address = location.hash;
  const { name, show, title } = resolve(address);
  const view = byId(`view-${name}`);
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== view;
  for (const link of document.querySelectorAll(".bar nav a")) {
    setAttribute(link, "aria-current", link.hash === `#${name === "axis" ? "axes" : name}` && "page");
  }
  document.title = title ? `${title} · ${reportTitle}` : reportTitle;
  const shown = show?.();
  // The link that had the focus is hidden or gone: start reading, and tabbing, from the heading.
  const focused = document.activeElement;
  if (lastView && (view !== lastView || name === "axis" || (name === "axes" && focused === document.body))) {
    scrollTo(0, 0);
    if (focused !== byId("search")) view.querySelector("h1").focus({ preventScroll: true });
  }
  lastView = view;
  await shown;
  performance.measure("icadb:view", { start });
  document.body.dataset.shown = address;
  requestAnimationFrame(() => setTimeout(drawVisible)); // the grid of all layers, after the first paint
}

/** Typing and filtering rewrite the address, so that Back leaves the table in one step. */
function changeTable(changes) {
  history[lastView === byId("view-axes") ? "replaceState" : "pushState"](null, "", tableAddress(changes));
  route();
}

byId("search").addEventListener("input", ({ target }) => changeTable({ q: target.value }));
byId("search-form").addEventListener("submit", () => {
  changeTable({ q: byId("search").value });
  byId("axis-table").querySelector("tbody a")?.focus();
});
byId("filters").addEventListener("input", ({ target }) => changeTable({ [target.name]: target.value }));
for (const header of headers) header.addEventListener("click", () => changeTable({ sort: nextOrder(header) }));
addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", route);
await route();
performance.mark("icadb:usable");

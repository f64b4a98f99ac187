// Starts the explorer, and shows the view that the address names.
import { showAxis } from "icadb/axis.js";
import { drawVisible } from "icadb/charts.js";
import { findAxis, layers } from "icadb/data.js";
import { byId, setAttribute } from "icadb/dom.js";
import "icadb/keys.js";
import { showOverview } from "icadb/overview.js";
import { rememberPlace, restorePlace } from "icadb/places.js";
import { headers, nextOrder, showTable } from "icadb/table.js";
import { tableAddress } from "icadb/table_settings.js";

const reportTitle = document.title;
let current; // the address on show, and its view
let lastTable = "#axes";

/** The view that an address names, the function that fills it, and its own title or target where it has one. */
function resolve(address) {
  const [path, query] = address.slice(1).split(/\?(.*)/);
  const [name, first, second] = path.split("/");
  const layer = first && Number(first);
  const axis = findAxis(layer, Number(second));
  if (name === "axis" && axis) return { name, show: () => showAxis(axis), title: `Layer ${layer}, axis ${axis.axis}` };
  if (name === "axes") return { name, show: () => showTable(query) };
  if (name === "layers") return { name, show: drawVisible };
  if (name === "about") return { name, target: byId(`term-${first}`) };
  if (["", "overview"].includes(name) && (!first || layers.includes(layer)) && [undefined, "typical"].includes(second)) {
    return { name: "overview", show: () => showOverview(first ? layer : undefined, second === "typical") };
  }
  return { name: "unknown" };
}

/** `place` puts the reader somewhere in the view, once it is filled and before its charts are drawn. */
async function route(place) {
  const start = performance.now();
  const address = location.hash;
  const { name, show, title, target } = resolve(address);
  const view = byId(`view-${name}`);
  if (current) rememberPlace(current.address, current.view);
  for (const other of document.querySelectorAll(".view")) other.hidden = other !== view;
  document.title = title ? `${title} · ${reportTitle}` : reportTitle;
  const shown = show?.();
  place({ address, name, view, target });
  current = { address, view };
  if (name === "axes") lastTable = address;
  showNavigation(name);
  history.replaceState("visited", "");
  await shown;
  performance.measure("icadb:view", { start });
  document.body.dataset.shown = address;
  requestAnimationFrame(() => setTimeout(drawVisible)); // the grid of all layers, after the first paint
}

function showNavigation(name) {
  for (const link of document.querySelectorAll("[data-view=axes]")) link.href = lastTable;
  for (const link of document.querySelectorAll(".bar nav a")) {
    setAttribute(link, "aria-current", link.dataset.view === (name === "axis" ? "axes" : name) && "page");
  }
}

/** Back, Forward and the links to the table return to where the reader was. Other links lead to the top. */
function placeAfterLink({ address, name, view, target }) {
  const isReturn = history.state === "visited" || (address === lastTable && view !== current?.view);
  if (isReturn && restorePlace(address, view)) return;
  if (target) {
    target.scrollIntoView();
    target.focus();
  } else if (current && !(name === "overview" && view === current.view)) {
    scrollTo(0, 0);
    view.querySelector("h1").focus({ preventScroll: true });
  }
}

/** Typing and filtering rewrite the address, so that Back leaves the table in one step. */
function changeTable(changes) {
  history[current.view === byId("view-axes") ? "replaceState" : "pushState"](null, "", tableAddress(changes));
  route(() => "q" in changes && scrollTo(0, 0));
}

for (const form of [byId("search-form"), byId("filters")]) {
  form.addEventListener("input", ({ target }) => changeTable({ [target.name]: target.value }));
  form.addEventListener("submit", (event) => event.preventDefault());
}
byId("search-form").addEventListener("submit", () => {
  changeTable({ q: byId("search").value });
  byId("axis-table").querySelector("tbody a")?.focus();
});
for (const header of headers) header.addEventListener("click", () => changeTable({ sort: nextOrder(header) }));
addEventListener("hashchange", () => route(placeAfterLink));
await route(placeAfterLink);
performance.mark("icadb:usable");

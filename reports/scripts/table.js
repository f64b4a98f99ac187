// The table of all axes. Its search, filters, order and page live in the address, so it can be linked to.
import { axes, listOf } from "icadb/data.js";
import { byId, element, fill, setAttribute } from "icadb/dom.js";
import { addressOf, count, decimal, kindBadge, labelBadge, wordOf, wordRun } from "icadb/parts.js";
import { search } from "icadb/search.js";

const PAGE_ROWS = 50;
const WORDS_SHOWN = 6;
const MATCHES_SHOWN = 3;
const ASCENDING_FIRST = ["layer", "axis", "kind", "top_lang"];
const FILTERS = {
  layer: (axis, value) => axis.layer === Number(value),
  kind: (axis, value) => axis.kind === value,
  lang: (axis, value) => axis.top_lang === value,
  skew: (axis, value) => axis.skew >= Number(value),
  stability: (axis, value) => axis.stability !== null && axis.stability >= Number(value),
};

export const headers = [...byId("axis-table").querySelectorAll("th[data-column]")];
const columns = headers.map((header) => header.dataset.column);

/** The address of the table with some settings changed. Any change but the page's goes back to page 1. */
export function tableAddress(changes) {
  const settings = new URLSearchParams(location.hash.match(/^#axes\?(.*)/)?.[1]);
  for (const [name, value] of Object.entries({ page: "", ...changes })) {
    if (value) settings.set(name, value);
    else settings.delete(name);
  }
  return settings.size ? `#axes?${settings}` : "#axes";
}

/** The `sort` setting after a click on this header: a column, with a minus for descending. */
export function nextOrder(header) {
  const { column } = header.dataset;
  const now = header.getAttribute("aria-sort");
  return (now ? now === "descending" : ASCENDING_FIRST.includes(column)) ? column : `-${column}`;
}

export function showTable(settings) {
  showSettings(settings);
  const query = settings.get("q")?.trim();
  const found = query ? search(query, settings.get("match") === "part") : null;
  const filters = Object.keys(FILTERS).filter((name) => settings.get(name));
  const candidates = found ? [...found.scores.keys()].sort((a, b) => found.scores.get(b) - found.scores.get(a)) : axes;
  const rows = candidates.filter((axis) => filters.every((name) => FILTERS[name](axis, settings.get(name))));
  sort(rows, settings.get("sort") ?? "");
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
  const page = Math.min(pages, Math.max(1, parseInt(settings.get("page")) || 1));
  const shown = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  fill(byId("axis-table").tBodies[0], shown.map((axis) => tableRow(axis, found)));
  byId("axis-table").parentElement.hidden = rows.length === 0;
  showStatus(rows.length, query, found, candidates.length);
  showPager(page, pages);
}

function showSettings(settings) {
  for (const field of [...byId("filters").elements, byId("search")]) {
    const value = settings.get(field.name || "q") ?? "";
    if (field.value !== value) field.value = value; // setting it anyway would move the caret
  }
}

function sort(rows, order) {
  const column = order.replace(/^-/, "");
  const sign = order === column ? 1 : -1;
  for (const header of headers) {
    setAttribute(header, "aria-sort", header.dataset.column === column && (sign > 0 ? "ascending" : "descending"));
  }
  if (!columns.includes(column)) return;
  const compare = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
  rows.sort((a, b) => compare(a[column], b[column]));
}

function tableRow(axis, found) {
  const top = listOf("topWords", axis);
  const leading = top.slice(0, WORDS_SHOWN);
  const matched = found ? [...top, ...listOf("languageWords", axis)].filter(found.matches) : [];
  const seen = new Set(leading.map(({ word }) => word.toLowerCase()));
  const further = matched.filter(({ word }) => !seen.has(word.toLowerCase()) && seen.add(word.toLowerCase()));
  const words = wordRun(
    labelBadge(axis),
    leading.map((word) => wordOf(word, found?.matches(word))),
    further.length > 0 && element("span", { class: "tag" }, "…"),
    further.slice(0, MATCHES_SHOWN).map((word) => wordOf(word, true)),
  );
  const number = (content) => element("td", { class: "number" }, content);
  const unmeasured = element("span", { class: "unmeasured" }, "not measured");
  return element(
    "tr",
    {},
    number(axis.layer),
    number(element("a", { href: addressOf(axis) }, axis.axis)),
    element("td", { class: "words" }, element("a", { href: addressOf(axis), tabindex: -1 }, words)),
    element("td", {}, kindBadge(axis)),
    element("td", {}, axis.top_lang),
    columns.slice(4).map((column) => number(axis[column] === null ? unmeasured.cloneNode(true) : decimal(axis[column]))),
  );
}

function showStatus(nRows, query, found, nUnfiltered) {
  const status = byId("table-status");
  const total = element("b", {}, count(nRows, "axis", "axes"));
  const filtered = nRows < nUnfiltered && ` (${nUnfiltered.toLocaleString("en")} without the filters)`;
  if (!found) return fill(status, total, filtered);
  fill(
    status,
    [total, " for “", element("bdi", {}, query), "”", filtered],
    `. Searched each axis’s ${status.dataset.topWords} top words, its top words by language and its label, `,
    `for ${found.inParts ? "parts of words" : "whole words"} in any letter case.`,
    nUnfiltered === 0 && [" ", element("code", {}, "icadb word"), " scores any word of the corpus."],
  );
}

function showPager(page, pages) {
  const link = (to, text, key) => element("a", { href: tableAddress({ page: to }), "aria-keyshortcuts": key }, text);
  fill(
    byId("pager"),
    pages > 1 && element("span", {}, `Page ${page} of ${pages}`),
    page > 1 && link(page - 1, "Previous", "ArrowLeft"),
    page < pages && link(page + 1, "Next", "ArrowRight"),
  );
}

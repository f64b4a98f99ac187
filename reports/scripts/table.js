// The table of all axes.
import { axes, listOf } from "icadb/data.js";
import { byId, element, fill, setAttribute } from "icadb/dom.js";
import { addressOf, count, isUnstable, kindBadge, labelBadge, measureText, nameOf, wordOf, wordRun } from "icadb/parts.js";
import { fold, search } from "icadb/search.js";
import { filtered, readSettings, showSettings, tableAddress } from "icadb/table_settings.js";

const PAGE_ROWS = 50;
const WORDS_SHOWN = 6;
const MATCHES_SHOWN = 3;
const CELLS = {
  layer: (axis) => axis.layer,
  axis: (axis) => element("a", { href: addressOf(axis), class: isUnstable(axis) && "starred" }, axis.axis),
  name: wordsCell,
  kind: kindBadge,
};

export const headers = [...byId("axis-table").querySelectorAll("th")];

/** The `sort` setting after a click on this header: a column, with a minus for descending. */
export function nextOrder(header) {
  const { column } = header.dataset;
  const now = header.getAttribute("aria-sort");
  const risesFirst = ["layer", "axis"].includes(column) || !header.matches(".number");
  return (now ? now === "descending" : risesFirst) ? column : `-${column}`;
}

export function showTable(query) {
  const { settings, mistakes } = readSettings(query);
  showSettings(settings);
  const words = settings.get("q")?.trim();
  const found = words ? search(words, settings.has("match")) : null;
  const candidates = found?.axes ?? axes;
  const rows = filtered(candidates, settings);
  sort(rows, settings.get("sort") ?? "");
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
  const page = Math.min(pages, Number(settings.get("page") ?? 1));
  const shown = rows.slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS);
  fill(byId("axis-table").tBodies[0], shown.map((axis) => tableRow(axis, found)));
  byId("axis-table").parentElement.hidden = rows.length === 0;
  showStatus(rows.length, candidates.length, words);
  showNotices(mistakes, found?.readings ?? []);
  showPager(page, pages);
}

function sort(rows, order) {
  const column = order.replace(/^-/, "");
  const sign = order === column ? 1 : -1;
  for (const header of headers) {
    const isSorted = header.classList.toggle("sorted", header.dataset.column === column);
    setAttribute(header, "aria-sort", isSorted && (sign > 0 ? "ascending" : "descending"));
  }
  const compare = (a, b) => (a === null) - (b === null) || sign * ((a > b) - (a < b));
  if (column) rows.sort((a, b) => compare(a[column], b[column]));
}

/** A cell has its header's classes, which decide whether the column is on show. */
function tableRow(axis, found) {
  const content = (column) => CELLS[column]?.(axis, found) ?? (axis[column] === null ? "–" : measureText(axis[column]));
  const cells = headers.map((header) => element("td", { class: header.className }, content(header.dataset.column)));
  return element("tr", {}, cells);
}

function wordsCell(axis, found) {
  const top = listOf("topWords", axis);
  const leading = top.slice(0, WORDS_SHOWN);
  const matched = found ? [...top, ...listOf("languageWords", axis)].filter(found.matches) : [];
  const seen = new Set(leading.map(({ word }) => fold(word)));
  const further = matched.filter(({ word }) => !seen.has(fold(word)) && seen.add(fold(word)));
  const words = wordRun(
    leading.map((word) => wordOf(word, found?.matches(word))),
    further.length > 0 && element("span", { class: "tag" }, "…"),
    further.slice(0, MATCHES_SHOWN).map((word) => wordOf(word, true)),
  );
  return element("a", { href: addressOf(axis), tabindex: -1 }, element("b", {}, labelBadge(axis), nameOf(axis)), words);
}

function showStatus(nRows, nUnfiltered, words) {
  const status = byId("table-status");
  fill(
    status,
    element("b", {}, count(nRows, "axis", "axes")),
    Boolean(words) && [" for “", element("bdi", {}, words), "”"],
    nRows < nUnfiltered && ` (${nUnfiltered.toLocaleString("en")} without the filters)`,
    Boolean(words) && `. Searched each axis’s name, label, ${status.dataset.topWords} top words and top words by language.`,
    nUnfiltered === 0 && [" ", element("code", {}, "icadb word"), " scores any word of the corpus."],
  );
}

function showNotices(mistakes, readings) {
  const fallbacks = readings
    .filter(({ instead }) => instead)
    .map(({ term, instead }) => ["No axis has the word “", element("bdi", {}, term), `”. Showing ${instead} instead.`]);
  fill(byId("table-notices"), [...mistakes, ...fallbacks].map((text) => element("p", { class: "caution" }, text)));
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

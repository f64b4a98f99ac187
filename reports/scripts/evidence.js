// What speaks for an axis: its measures, its linked translations, and what it does to the model's output.
import { grouped, listOf } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { decimal, languageName, measureText, wordOf, wordRun } from "icadb/parts.js";

export function showEvidence(axis) {
  showMeasures(axis);
  showList("translations", listOf("translations", axis), (pairs) => pairs.map(translationOf));
  showList("effects", listOf("effects", axis), (effects) => effects.map(effectOf));
  showList("outputs", listOf("outputs", axis), outputsOf);
}

function showMeasures(axis) {
  for (const cell of byId("view-axis").querySelectorAll("dd[data-column]")) {
    const { column, missing } = cell.dataset;
    const value = axis[column];
    cell.classList.toggle("unmeasured", value === null);
    fill(cell, value === null ? missing : element("bdi", {}, measureText(value)));
  }
}

/** A list's section is hidden for an axis that has no rows. */
function showList(id, rows, elementsOf) {
  fill(byId(id), elementsOf(rows)).closest("section").hidden = rows.length === 0;
}

function translationOf(pair) {
  return element("span", {}, wordOf(pair), " ↔ ", wordOf(pair.other), element("span", { class: "score" }, `×${pair.count}`));
}

function effectOf({ lang, n, effect, effect_low: low, effect_high: high, effect_control: control, side_effect: side }) {
  const number = (value) => (value === null ? "–" : decimal(value));
  const interval = low !== null && element("span", { class: "score" }, ` ${decimal(low)} to ${decimal(high)}`);
  const cells = [n, [number(effect), interval], number(control), number(side)];
  return element(
    "tr",
    {},
    element("td", {}, lang === null ? "All" : languageName(lang)),
    cells.map((cell) => element("td", { class: "number" }, cell)),
  );
}

function outputsOf(tokens) {
  return [...grouped(tokens, "direction")].map(([direction, words]) => [
    element("dt", {}, direction),
    element("dd", {}, wordRun(words.map(({ word }) => wordOf({ word })))),
  ]);
}

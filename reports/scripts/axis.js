// The view of one axis.
import { draw } from "icadb/charts.js";
import { findAxis, listOf, sql } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { showExamples, showWords } from "icadb/examples.js";
import { showLineage } from "icadb/lineage.js";
import { addressOf, axisSummary, decimal, kindBadge, labelBadge, score } from "icadb/parts.js";
import { showSql } from "icadb/sql.js";

const RELATED_WORDS = 4;

export async function showAxis(axis) {
  showHeading(axis);
  showWords(axis);
  showExamples(axis);
  showMeasures(axis);
  const related = ({ neighbour, value }) => axisSummary(findAxis(axis.layer, neighbour), RELATED_WORDS, score(value));
  fill(byId("related"), listOf("neighbours", axis).map(related));
  for (const name of ["distribution", "axis_sentences", "axis_quantiles"]) showSql(name, sql[name], axis);
  showLineage(axis);
  await draw("distribution", [{ min: axis.min, max: axis.max, histogram: axis.histogram }]);
}

function showHeading(axis) {
  const layer = element("a", { href: `#axes?layer=${axis.layer}` }, `Layer ${axis.layer}`);
  fill(byId("axis-place"), layer, `, axis ${axis.axis}`, kindBadge(axis));
  const name = axis.name.split(" / ").map((word, index) => [index > 0 && " / ", element("bdi", {}, word)]);
  fill(byId("axis-name"), labelBadge(axis), name);
  fill(byId("axis-note"), axis.note || null);
  const step = (by, text, key) => {
    const other = findAxis(axis.layer, axis.axis + by);
    return other && element("a", { href: addressOf(other), title: `Key: ${key}`, "aria-keyshortcuts": key }, text);
  };
  fill(byId("axis-steps"), step(-1, `‹ Axis ${axis.axis - 1}`, "k"), step(1, `Axis ${axis.axis + 1} ›`, "j"));
}

function showMeasures(axis) {
  for (const cell of byId("measures").querySelectorAll("dd")) {
    const { column, absent } = cell.dataset;
    const value = axis[column];
    cell.classList.toggle("unmeasured", value === null);
    if (value === null) fill(cell, absent || "not measured");
    else if (typeof value === "string") fill(cell, element("bdi", {}, value));
    else fill(cell, column === "pos_purity" && `${axis.top_upos} `, decimal(value, Math.abs(value) < 10 ? 2 : 1));
  }
}

// The view of one axis.
import { draw, setRows } from "icadb/charts.js";
import { findAxis, listOf, sql } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { showEvidence } from "icadb/evidence.js";
import { showExamples, showWords } from "icadb/examples.js";
import { showLineage } from "icadb/lineage.js";
import { addressOf, axisSummary, isUnstable, kindBadge, labelBadge, nameOf, score, unstableBadge } from "icadb/parts.js";
import { showSql } from "icadb/sql.js";

const RELATED_WORDS = 4;

export async function showAxis(axis) {
  showHeading(axis);
  showWords(axis);
  showExamples(axis);
  showEvidence(axis);
  const related = ({ neighbour, value }) => axisSummary(findAxis(axis.layer, neighbour), RELATED_WORDS, score(value));
  fill(byId("related"), listOf("neighbours", axis).map(related));
  for (const name of ["distribution", "axis_sentences", "axis_quantiles"]) showSql(name, sql[name], axis);
  showLineage(axis);
  setRows("distribution", [{ min: axis.min, max: axis.max, histogram: axis.histogram }]);
  await draw("distribution");
}

function showHeading(axis) {
  const layer = element("a", { href: `#axes?layer=${axis.layer}` }, `Layer ${axis.layer}`);
  fill(byId("axis-place"), layer, `, axis ${axis.axis} `, kindBadge(axis), " ", unstableBadge(axis));
  fill(byId("axis-name"), labelBadge(axis), nameOf(axis));
  byId("axis-unstable").hidden = !isUnstable(axis);
  fill(byId("axis-note"), axis.note || null);
  const step = (by, text, key) => {
    const other = findAxis(axis.layer, axis.axis + by);
    return other && element("a", { href: addressOf(other), title: `Key: ${key}`, "aria-keyshortcuts": key }, text);
  };
  fill(byId("axis-steps"), step(-1, `‹ Axis ${axis.axis - 1}`, "k"), step(1, `Axis ${axis.axis + 1} ›`, "j"));
}

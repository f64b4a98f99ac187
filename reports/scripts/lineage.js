// An axis through the layers: its lineage, and at each end the match that was too weak to extend it.
import { layers, listOf, unlinkedLayers } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { addressOf, decimal, wordOf } from "icadb/parts.js";

export function showLineage(axis) {
  const members = [axis];
  while (members[0].continues) members.unshift(members[0].previous);
  while (members.at(-1).next?.continues) members.push(members.at(-1).next);
  const [before, after] = [members[0].previous, members.at(-1).next];
  const steps = [before, ...members, after].filter(Boolean);
  const boxes = steps.map((step, index) => stepOf(step, axis, !members.includes(step), index === 0));
  const strip = fill(byId("lineage"), boxes);
  const current = strip.querySelector("[aria-current]");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
  fill(
    byId("lineage-summary"),
    span(axis),
    steps.length > 1 && " r is the correlation with the box before.",
    (before || after) && " A dashed box is a match below |r| = 0.5.",
  );
}

function span({ first_layer: first, last_layer: last }) {
  const born = first === layers[0] ? `Present from layer ${first}, the first fitted` : `Born in layer ${first}`;
  const end = last === layers.at(-1) ? `lasts to layer ${last}, the last fitted` : `ends in layer ${last}`;
  const cut = unlinkedLayers.includes(last) || unlinkedLayers.includes(layers[layers.indexOf(first) - 1]);
  const life = first === last ? `Only in layer ${first}` : `${born}; ${end}`;
  return `${life}.${cut ? " It may be cut short: some layers are not linked yet." : ""}`;
}

function stepOf(step, axis, weak, first) {
  const attributes = {
    href: addressOf(step),
    class: weak && "weak",
    title: `Axis ${step.axis}, ${step.kind}: ${step.label ?? step.name}`,
    "data-kind": step.kind,
    "aria-current": step === axis && "true",
    "aria-keyshortcuts": (step === axis.previous && "ArrowLeft") || (step === axis.next && "ArrowRight"),
  };
  const link = element(
    "a",
    attributes,
    element("b", {}, `Layer ${step.layer}`),
    listOf("topWords", step).slice(0, 3).map((word) => wordOf(word)),
    element("span", { class: "score" }, step.kind),
    !first && element("span", { class: "score" }, `r ${decimal(step.previous.next_correlation)}`),
  );
  return element("li", {}, link);
}

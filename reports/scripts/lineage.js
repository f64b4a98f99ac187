// An axis through the layers: its lineage, and at each end the match that was too weak to extend it.
import { axes, layers, listOf, unlinkedLayers } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { addressOf, decimal, unstableBadge, wordOf } from "icadb/parts.js";

export function showLineage(axis) {
  const members = axes.filter(({ lineage }) => lineage === axis.lineage);
  const steps = [members[0].previous, ...members, members.at(-1).next].filter(Boolean);
  const strip = fill(byId("lineage"), steps.map((step, index) => [index > 0 && linkInto(step), boxOf(step, axis)]));
  const current = strip.querySelector("[aria-current]");
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
  fill(
    byId("lineage-summary"),
    span(axis),
    steps.length > 1 && " Between two boxes stands their correlation.",
    steps.length > members.length && " A dashed box is a match too weak to belong to the lineage.",
  );
}

function span({ first_layer: first, last_layer: last }) {
  const born = first === layers[0] ? `Present from layer ${first}, the first fitted` : `Born in layer ${first}`;
  const end = last === layers.at(-1) ? `lasts to layer ${last}, the last fitted` : `ends in layer ${last}`;
  const cut = unlinkedLayers.includes(last) || unlinkedLayers.includes(layers[layers.indexOf(first) - 1]);
  const life = first === last ? `Only in layer ${first}` : `${born}; ${end}`;
  return `${life}.${cut ? " It may be cut short: some layers are not linked yet." : ""}`;
}

function linkInto({ previous, lineage }) {
  const strength = previous.lineage === lineage ? "link" : "link weak";
  return element("li", { class: strength }, decimal(previous.next_correlation));
}

function boxOf(step, axis) {
  const attributes = {
    href: addressOf(step),
    class: step.lineage !== axis.lineage && "weak",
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
    unstableBadge(step),
  );
  return element("li", { class: "box" }, link);
}

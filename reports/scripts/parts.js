// Small pieces that several views show.
import { listOf, unstableBelow } from "icadb/data.js";
import { element } from "icadb/dom.js";

const languageNames = new Intl.DisplayNames("en", { type: "language" });

export const addressOf = ({ layer, axis }) => `#axis/${layer}/${axis}`;
export const searchAddress = ({ word }) => `#axes?${new URLSearchParams({ q: word })}`;
export const count = (n, one, many = `${one}s`) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
export const decimal = (value, digits = 2) => value.toFixed(digits).replace(/^-(?=[0.]+$)/, "").replace("-", "−");
export const measureText = (value) => (typeof value === "string" ? value : decimal(value, Math.abs(value) < 10 ? 2 : 1));

export const isUnstable = ({ stability }) => stability !== null && stability < unstableBelow;
export const kindBadge = ({ kind }) => element("span", { class: "kind", "data-kind": kind }, kind);
export const labelBadge = ({ label }) => label !== null && [element("bdi", { class: "label" }, label), " "];
export const unstableBadge = (axis) => isUnstable(axis) && element("span", { class: "unstable" }, "unstable");
export const score = (value) => element("span", { class: "score" }, decimal(value, 1));

/** Isolated, so that a right-to-left word moves nothing; `lang` picks the Japanese or Chinese form of a glyph. */
export const wordOf = ({ word, lang }, marked = false) =>
  element("bdi", { lang, title: lang }, marked ? element("mark", {}, word) : word);

export const wordRun = (...words) => element("div", { class: "word-run" }, words.flat().map((word) => [word, " "]));

export const nameOf = ({ name }) => name.split(" / ").map((word, index) => [index > 0 && " / ", wordOf({ word })]);

export function languageName(lang) {
  try {
    return languageNames.of(lang);
  } catch {
    return lang; // a tag that BCP 47 allows and Intl does not
  }
}

export function axisSummary(axis, nWords, aside = null) {
  const link = element("a", { href: addressOf(axis) }, `Axis ${axis.axis}`);
  const words = listOf("topWords", axis).slice(0, nWords);
  return element(
    "li",
    {},
    element("div", { class: "heading" }, link, kindBadge(axis), unstableBadge(axis), aside),
    wordRun(labelBadge(axis), words.map((word) => wordOf(word))),
  );
}

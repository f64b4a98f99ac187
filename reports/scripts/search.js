// Finds the axes that words lead.
import { axes, findAxis, lists, vocabulary } from "icadb/data.js";

const SEARCHED_LISTS = [lists.topWords, lists.languageWords];
const AXIS_HEADING = /^layer (\d+),? axis (\d+)/;

/** As `icadb word` folds. Upper case comes first so that ß meets SS, as in Unicode's case folding. */
export const fold = (text) =>
  text.replace(/[’‘ʼ′´`]/g, "'").normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("ё", "е");

/** Without the slashes and the colon of an axis's name, so that a pasted one finds its axis. */
const termsOf = (text) => fold(text).replace(/(?<=\S):(?=\s)|\s\/(?=\s)/g, "").split(/\s+/).filter(Boolean);

let index;

function buildIndex() {
  const entries = vocabulary.word.map(fold);
  const names = axes.map((axis) => termsOf(axis.name));
  const labels = axes.map((axis) => fold(axis.label ?? ""));
  const words = new Set(names.flat());
  for (const { columns } of SEARCHED_LISTS) for (const entry of columns.entry) words.add(entries[entry]);
  return { entries, names, labels, words };
}

/** The axes that hold every term of the query, best first, and how each term was read. */
export function search(query, inParts) {
  const named = findAxis(...(fold(query).match(AXIS_HEADING) ?? []).slice(1));
  if (named) return { axes: [named], readings: [], matches: () => false };
  index ??= buildIndex();
  const readings = termsOf(query).map((term) => read(term, inParts));
  const found = readings.map(({ test }) => Uint8Array.from(index.entries, (word) => test(word)));
  const scores = axes.map((axis) => Math.min(...readings.map((reading, i) => scoreOf(axis, reading, found[i]))));
  return {
    axes: axes.filter((axis) => scores[axis.index] > -Infinity).sort((a, b) => scores[b.index] - scores[a.index]),
    readings,
    matches: ({ entry }) => found.some((entries) => entries[entry]),
  };
}

/**
 * A term that is no word is looked for inside words, and then words inside it: a reader cannot know where
 * Japanese was split. `instead` says so.
 */
function read(term, inParts) {
  const isPart = (word) => word.includes(term);
  if (index.words.has(term)) return { term, test: inParts ? isPart : (word) => word === term };
  if ([...index.words].some(isPart)) return { term, test: isPart, instead: !inParts && "words that contain it" };
  const inner = index.labels.some(isPart) ? undefined : longestWordIn(term);
  return { term, test: (word) => word === inner, instead: inner && `“${inner}”` };
}

/** It must cover half of the term. */
function longestWordIn(term) {
  const halfOrMore = (word) => [...word].length * 2 >= [...term].length;
  const inside = [...index.words].filter((word) => term.includes(word) && halfOrMore(word));
  return inside.sort((a, b) => b.length - a.length || term.indexOf(a) - term.indexOf(b))[0];
}

function scoreOf(axis, { term, test }, entries) {
  if (index.labels[axis.index].includes(term)) return axis.max;
  let best = -Infinity;
  for (const { starts, columns } of SEARCHED_LISTS) {
    for (let row = starts[axis.index]; row < starts[axis.index + 1]; row++) {
      if (entries[columns.entry[row]]) best = Math.max(best, columns.value[row] / 10);
    }
  }
  return best === -Infinity && index.names[axis.index].some(test) ? axis.max : best;
}

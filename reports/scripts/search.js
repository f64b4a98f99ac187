// Finds the axes that words lead.
import { axes, lists, vocabulary } from "icadb/data.js";

// Upper case first, so that ß meets SS; NFKC, so that full-width and half-width forms meet.
const fold = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");

let foldedWords;

/**
 * The axes that hold every term of the query, each with its score for them. Where whole words
 * find nothing, parts of words are tried: a reader cannot know where Japanese was split.
 */
export function search(query, inParts) {
  foldedWords ??= vocabulary.word.map(fold);
  const terms = fold(query).split(/\s+/).filter(Boolean);
  const isMatch = inParts ? (word, term) => word.includes(term) : (word, term) => word === term;
  const entriesOfTerms = terms.map((term) => Uint8Array.from(foldedWords, (word) => isMatch(word, term)));
  const scores = new Map();
  for (const axis of axes) {
    const label = axis.label === null ? "" : fold(axis.label);
    const ofTerms = terms.map((term, i) => (label.includes(term) ? axis.max : highest(axis, entriesOfTerms[i])));
    const lowest = Math.min(...ofTerms);
    if (lowest > -Infinity) scores.set(axis, lowest);
  }
  if (scores.size === 0 && !inParts) return search(query, true);
  return { scores, inParts, matches: ({ entry }) => entriesOfTerms.some((entries) => entries[entry]) };
}

function highest(axis, entries) {
  let best = -Infinity;
  for (const { starts, columns } of [lists.topWords, lists.languageWords]) {
    for (let row = starts[axis.index]; row < starts[axis.index + 1]; row++) {
      if (entries[columns.entry[row]]) best = Math.max(best, columns.value[row] / 10);
    }
  }
  return best;
}

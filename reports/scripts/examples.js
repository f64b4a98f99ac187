// An axis's words, alone and in their sentences.
import { contextOf, grouped, listOf } from "icadb/data.js";
import { byId, element, fill } from "icadb/dom.js";
import { languageName, score, wordOf, wordRun } from "icadb/parts.js";

const QUANTILE_TITLES = { 0.5: "Median", 0.01: "1st percentile, the other tail" };

export function showWords(axis) {
  const chip = (word) => {
    const style = `--strength: ${Math.max(0, word.value / axis.max) ** 2}`;
    return element("span", { style }, wordOf(word), score(word.value));
  };
  fill(byId("top-words"), listOf("topWords", axis).map(chip));

  const byLanguage = grouped(listOf("languageWords", axis), "lang");
  fill(
    byId("language-words"),
    [...byLanguage].map(([lang, words]) => [
      element("dt", {}, languageName(lang)),
      element("dd", {}, wordRun(words.map((word) => element("span", {}, wordOf(word), "\u00a0", score(word.value))))),
    ]),
  );
  const absent = byId("absent-languages").dataset.langs.split(" ").filter((lang) => !byLanguage.has(lang));
  fill(byId("absent-languages"), absent.length > 0 && `None to show in ${absent.map(languageName).join(", ")}.`);
}

export function showExamples(axis) {
  const byQuantile = grouped(listOf("examples", axis), "quantile");
  if (byQuantile.has(1)) fill(byId("top-examples"), byQuantile.get(1).map(exampleOf));
  byQuantile.delete(1);
  fill(
    byId("lower-examples"),
    [...byQuantile].map(([quantile, examples]) => [
      element("h3", {}, QUANTILE_TITLES[quantile] ?? `${Number((quantile * 100).toFixed(1))}th percentile`),
      element("ol", { class: "examples" }, examples.map(exampleOf)),
    ]),
  );
}

function exampleOf(example) {
  const [before, after] = contextOf(example);
  const { lang, word, value } = example;
  const text = element("p", { lang, dir: directionOf(before + word + after) }, before, element("mark", {}, word), after);
  return element("li", {}, score(value), text, element("span", { class: "tag" }, lang));
}

/** By most letters: `dir="auto"` goes by the first, which in an Arabic sentence may be a Latin name's. */
function directionOf(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const rightToLeft = letters.filter((letter) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(letter));
  return rightToLeft.length * 2 > letters.length ? "rtl" : "auto";
}

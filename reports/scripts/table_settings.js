// The table's search, filters, order and page. They live in the address, so that it can be linked to.
import { byId } from "icadb/dom.js";

const MOST_CHOICES_NAMED = 14;
const TESTS = {
  is: (value, wanted) => String(value) === wanted,
  from: (value, wanted) => value >= Number(wanted),
  upTo: (value, wanted) => value <= Number(wanted),
};

const fields = new Map([byId("search"), ...byId("filters").elements].map((field) => [field.name, field]));

/** The address of the table with some settings changed. Any change but the page's goes back to page 1. */
export function tableAddress(changes) {
  const { settings } = readSettings(location.hash.match(/^#axes\?(.*)/)?.[1]);
  for (const [name, value] of Object.entries({ page: "", ...changes })) {
    if (value) settings.set(name, value);
    else settings.delete(name);
  }
  return settings.size ? `#axes?${settings}` : "#axes";
}

/** The settings that can be used, and a sentence for each of the others. */
export function readSettings(query) {
  const settings = new URLSearchParams();
  const mistakes = [];
  for (const [name, value] of new URLSearchParams(query)) {
    const mistake = value && mistakeIn(name, value);
    if (mistake) mistakes.push(`The address has “${name}=${value}”, which was left out: ${mistake}.`);
    else if (value) settings.set(name, value);
  }
  return { settings, mistakes };
}

function mistakeIn(name, value) {
  const field = fields.get(name);
  if (name === "page") return !/^[1-9]\d*$/.test(value) && "pages are counted from 1";
  if (!field) return `this report’s settings are ${[...fields.keys()].join(", ")} and page`;
  if (field.disabled) return "that is not measured in this report";
  if (field.type === "number") return !Number.isFinite(Number(value)) && "that is not a number";
  const choices = [...(field.options ?? [])].map((option) => option.value).filter(Boolean);
  if (!field.options || choices.includes(value)) return false;
  return choices.length > MOST_CHOICES_NAMED ? "it is not among the choices above" : `the choices are ${choices.join(", ")}`;
}

export function showSettings(settings) {
  for (const [name, field] of fields) {
    const value = settings.get(name) ?? "";
    if (field.value !== value) field.value = value; // setting it anyway would move the caret
  }
}

/** A filter's field names its column and its test. */
export function filtered(axes, settings) {
  const filters = [...settings].map(([name, wanted]) => ({ wanted, ...fields.get(name)?.dataset }));
  const passes = (axis, { column, test, wanted }) => axis[column] !== null && TESTS[test](axis[column], wanted);
  return axes.filter((axis) => filters.every((filter) => !filter.test || passes(axis, filter)));
}

// The axes and their words, from the columns that explorer_data.py wrote.
import { unpack } from "icadb/packed.js";

const data = await unpack("packed-data");

export const { lists, openingLayer, sql, unlinkedLayers, vocabulary } = data;

function rowOf(columns, index) {
  const row = {};
  for (const name in columns) row[name] = columns[name][index];
  return row;
}

/** Every axis, by layer and number. `next` and `previous` are its matches in the neighbouring layers. */
export const axes = data.axes.layer.map((_, index) => Object.assign(rowOf(data.axes, index), { index }));

const byPlace = new Map(axes.map((axis) => [`${axis.layer}/${axis.axis}`, axis]));
export const findAxis = (layer, axis) => byPlace.get(`${layer}/${axis}`);
export const layers = [...new Set(data.axes.layer)];

for (const axis of axes) {
  axis.next = findAxis(axis.next_layer, axis.next_axis);
  if (axis.next) axis.next.previous = axis;
}

/** An axis's rows of one of `lists`, each with its `word` and `lang` where it has one. */
export function listOf(name, axis) {
  const { starts, columns } = lists[name];
  const rows = [];
  for (let index = starts[axis.index]; index < starts[axis.index + 1]; index++) {
    const row = rowOf(columns, index);
    rows.push({ ...row, ...("entry" in row && rowOf(vocabulary, row.entry)), value: row.value / 10 });
  }
  return rows;
}

/** The text before and after an example's word. Offsets count code points, which string indices do not. */
export function contextOf(example) {
  if (example.passage === undefined) return ["", ""];
  const characters = [...data.passages[example.passage]];
  const end = example.start + [...example.word].length;
  return [characters.slice(0, example.start).join(""), characters.slice(end).join("")];
}

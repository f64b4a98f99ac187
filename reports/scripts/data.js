// The axes and their words, from the columns that explorer_data.py wrote.
import { unpack } from "icadb/packed.js";

const data = await unpack("packed-data");

export const { lists, openingLayer, sql, typicalCells, unlinkedLayers, unstableBelow, vocabulary } = data;

function rowOf(columns, index) {
  const row = {};
  for (const name in columns) row[name] = columns[name][index];
  return row;
}

export function grouped(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    if (!groups.has(row[key])) groups.set(row[key], []);
    groups.get(row[key]).push(row);
  }
  return groups;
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

/** An axis's rows of one of `lists`. An `entry` brings its `word` and `lang`, and an `other_entry` an `other`. */
export function listOf(name, axis) {
  const { starts, columns } = lists[name];
  const rows = [];
  for (let index = starts[axis.index]; index < starts[axis.index + 1]; index++) {
    const row = rowOf(columns, index);
    if ("entry" in row) Object.assign(row, rowOf(vocabulary, row.entry));
    if ("other_entry" in row) row.other = rowOf(vocabulary, row.other_entry);
    if ("value" in row) row.value /= 10;
    rows.push(row);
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

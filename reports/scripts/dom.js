// Builds elements. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

/** Attributes that are null, undefined or false are left out, and so are such children. */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) setAttribute(node, name, value);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

export function setAttribute(node, name, value) {
  if (isPresent(value)) node.setAttribute(name, value);
  else node.removeAttribute(name);
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

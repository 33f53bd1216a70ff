// Making elements. Strings always become text, never markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

/** A cluster's number on its colour. */
export function clusterChip(cluster) {
  const style = `background:${cluster.colour};color:${cluster.ink}`;
  return element("span", { className: "chip", style, title: cluster.name }, cluster.label);
}

/** A table's cell with a cluster's name, beside its number and colour. */
export function clusterCell(cluster) {
  return element("td", { className: "named" }, clusterChip(cluster), cluster.name);
}

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const distinct = (values) => [...new Set(values)];

// A flow diagram: a column of clusters for each candidate, and a ribbon for each stream between two columns.
import { pageData, say } from "data";
import { svgElement } from "dom";

const NODE_WIDTH = 18;
const HEIGHT_OF_ALL_ROWS = 240;
const LEAST_SLOT = 14;
const GAP = 6;
const TOP = 22;
const FONT_SIZE = 12;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const rowCount = (streams) => sum(streams.map(({ rows }) => rows.length));

/** The clusters that have rows, from the top down. They follow the column `before`, so that few ribbons cross. */
function column(candidate, streams, end, scale, before) {
  const nodes = candidate.clusters.flatMap((cluster) => {
    const own = streams.filter((stream) => stream[end] === cluster.label);
    const size = rowCount(own);
    const pull = before ? sum(own.map(({ from, rows }) => before.get(from).top * rows.length)) / size : cluster.label;
    return size ? [{ cluster, size, pull }] : [];
  });
  let top = TOP;
  for (const node of nodes.sort((a, b) => a.pull - b.pull)) {
    node.height = Math.max(1, node.size * scale);
    const slot = Math.max(node.height, LEAST_SLOT);
    node.top = top + (slot - node.height) / 2;
    top += slot + GAP;
  }
  return new Map(nodes.map((node) => [node.cluster.label, node]));
}

/** Where each stream meets its node at one end. They are stacked in the order of the nodes at their other end. */
function stacked(streams, nodeAt, otherNodeAt, scale) {
  const taken = new Map();
  const tops = new Map();
  for (const stream of [...streams].sort((a, b) => otherNodeAt(a).top - otherNodeAt(b).top)) {
    const node = nodeAt(stream);
    tops.set(stream, taken.get(node) ?? node.top);
    taken.set(node, tops.get(stream) + stream.rows.length * scale);
  }
  return tops;
}

function ribbons(streams, left, right, scale) {
  const source = (stream) => left.nodes.get(stream.from);
  const target = (stream) => right.nodes.get(stream.to);
  const starts = stacked(streams, source, target, scale);
  const ends = stacked(streams, target, source, scale);
  const x0 = left.x + NODE_WIDTH;
  const x1 = right.x;
  const middle = (x0 + x1) / 2;
  return streams.map((stream) => {
    const y0 = starts.get(stream);
    const y1 = ends.get(stream);
    const height = Math.max(1, stream.rows.length * scale);
    const upper = `M${x0},${y0}C${middle},${y0} ${middle},${y1} ${x1},${y1}`;
    const lower = `v${height}C${middle},${y1 + height} ${middle},${y0 + height} ${x0},${y0 + height}Z`;
    const from = source(stream).cluster;
    const tip = say("stream", { count: stream.rows.length, from: from.title, to: target(stream).cluster.title });
    return svgElement("path", {
      d: upper + lower,
      fill: from.colour,
      opacity: stream.moves ? 0.6 : 0.22,
      "data-tip": tip,
    });
  });
}

function text(content, x, y, attributes) {
  return svgElement("text", { x, y, dy: "0.35em", "pointer-events": "none", ...attributes }, content);
}

function block({ cluster, size, top, height }, x) {
  const tip = say("sized", { name: cluster.title, count: size });
  const shapes = [svgElement("rect", { x, y: top, width: NODE_WIDTH, height, fill: cluster.colour, "data-tip": tip })];
  const number = { fill: cluster.ink, "text-anchor": "middle", "font-size": 10, "font-weight": "bold" };
  if (height >= 10) shapes.push(text(cluster.label, x + NODE_WIDTH / 2, top + height / 2, number));
  return shapes;
}

/** What `write` makes of a name, with the name cut until that fits. */
function fitted(name, write, room) {
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = `${FONT_SIZE}px ${pageData.config.font}`;
  const letters = [...name];
  let written = write(name);
  while (letters.length && ruler.measureText(written).width > room) {
    letters.pop();
    written = write(`${letters.join("")}…`);
  }
  return written;
}

/** The name and size of a node. */
const caption = ({ cluster, size }, room) => fitted(cluster.name, (name) => say("sized", { name, count: size }), room);

/** The names of both columns of a diagram of two, written inwards. */
function names([left, right]) {
  const room = (right.x - left.x - NODE_WIDTH) / 2 - 10;
  const halo = {
    fill: pageData.config.text.color,
    stroke: "white",
    "stroke-width": 3,
    "stroke-linejoin": "round",
    "paint-order": "stroke",
  };
  const write = ({ nodes }, x, anchor) =>
    [...nodes.values()].map((node) =>
      text(caption(node, room), x, node.top + node.height / 2, { ...halo, "text-anchor": anchor }),
    );
  return [...write(left, left.x + NODE_WIDTH + 5, "start"), ...write(right, right.x - 5, "end")];
}

/** `steps` holds the streams from each candidate to the next. */
export function flowDiagram(candidates, steps, width) {
  const scale = HEIGHT_OF_ALL_ROWS / rowCount(steps[0]);
  const stride = (width - NODE_WIDTH) / steps.length;
  const columns = [{ x: 0, nodes: column(candidates[0], steps[0], "from", scale) }];
  steps.forEach((streams, i) => {
    columns.push({ x: (i + 1) * stride, nodes: column(candidates[i + 1], streams, "to", scale, columns[i].nodes) });
  });

  const nodes = columns.flatMap(({ nodes }) => [...nodes.values()]);
  const height = Math.max(...nodes.map((node) => node.top + node.height)) + LEAST_SLOT / 2;
  const heading = ({ label, k }) => (candidates.length === 2 ? fitted(label, (text) => text, width / 2) : `k = ${k}`);
  const heads = columns.map(({ x }, i) => {
    let anchor = "middle";
    if (i === 0) anchor = "start";
    if (i === steps.length) anchor = "end";
    const offset = { start: 0, middle: NODE_WIDTH / 2, end: NODE_WIDTH }[anchor];
    return text(heading(candidates[i]), x + offset, 8, {
      fill: pageData.config.axis.labelColor,
      "text-anchor": anchor,
    });
  });
  return svgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": pageData.config.font, "font-size": FONT_SIZE },
    ...steps.flatMap((streams, i) => ribbons(streams, columns[i], columns[i + 1], scale)),
    ...columns.flatMap(({ x, nodes }) => [...nodes.values()].flatMap((node) => block(node, x))),
    ...heads,
    ...(columns.length === 2 ? names(columns) : []),
  );
}

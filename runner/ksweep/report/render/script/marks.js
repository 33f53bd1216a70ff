// Marking the same rows in every figure. A drawn element stands for a row if its datum has the field `row`.
import { pageData } from "data";
import { all, svgElement } from "dom";
import { unitAndPeriod } from "rows";

const RING_RADIUS = 8;
const marked = { pointed: [], pinned: [], searched: [] };

/** What Vega drew the element from. */
export const itemOf = (element) => element.__data__;

/** What is drawn in the place of this element, whatever layer that is in. */
function over(element, svg, attributes, ...shapes) {
  const { a, b, c, d, e, f } = svg.getScreenCTM().inverse().multiply(element.parentNode.getScreenCTM());
  return svgElement("g", { ...attributes, transform: `matrix(${[a, b, c, d, e, f]})` }, ...shapes);
}

const isDot = (element) => element.parentNode.matches(".mark-symbol");

function marker(element, svg) {
  const { x, y, datum } = itemOf(element);
  // An outline is painted behind its shape, since it would cover a small one.
  const shape = isDot(element)
    ? svgElement("circle", { cx: x, cy: y, r: RING_RADIUS })
    : svgElement("path", { d: element.getAttribute("d"), fill: element.getAttribute("fill"), class: "outline" });
  return over(element, svg, { class: "marker", "data-row": datum.row }, shape);
}

/** In a panel, a line through each unit's marked rows, from its first period to its last. */
function trails(dots, svg) {
  const stops = dots.map((dot) => ({ dot, ...itemOf(dot), ...unitAndPeriod(itemOf(dot).datum.row) }));
  const byUnit = [...Map.groupBy(stops, ({ unit }) => unit).values()].filter((own) => own.length > 1);
  return byUnit.map((own) => {
    own.sort((a, b) => a.period - b.period);
    const line = svgElement("polyline", { points: own.map(({ x, y }) => `${x},${y}`).join(" ") });
    const ends = [own[0], own.at(-1)].map(({ x, y, period }) =>
      svgElement("text", { x: x + RING_RADIUS, y: y - RING_RADIUS }, pageData.rows.periods[period]),
    );
    return over(own[0].dot, svg, { class: "marker trail" }, line, ...ends);
  });
}

export function markIn(box) {
  for (const old of all(".marker", box)) old.remove();
  const rows = new Set(Object.values(marked).flat());
  const svg = box.querySelector("svg");
  if (!rows.size || !svg) return;
  const elements = all(".role-mark > *", svg).filter((element) => rows.has(itemOf(element).datum?.row));
  const isPlane = pageData.rows.periods.length > 0 && !box.closest("#figure-dendrogram");
  svg.append(...elements.map((element) => marker(element, svg)), ...trails(isPlane ? elements.filter(isDot) : [], svg));
}

/** Replaces the rows that are marked for one reason: "pointed", "pinned" or "searched". */
export function mark(reason, rows) {
  if (String(rows) === String(marked[reason])) return;
  marked[reason] = rows;
  all(".chart.rows").forEach(markIn);
}

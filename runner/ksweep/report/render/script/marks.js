// Marking the same rows in every figure. A drawn element stands for a row if its datum has the field `row`.
import { all, svgElement } from "dom";

const RING_RADIUS = 8;
const marked = { pointed: [], pinned: [], searched: [] };

/** What Vega drew the element from. */
export const itemOf = (element) => element.__data__;

function marker(element, svg) {
  const isDot = element.parentNode.matches(".mark-symbol");
  const { x, y } = itemOf(element);
  const shape = isDot
    ? svgElement("circle", { cx: x, cy: y, r: RING_RADIUS })
    : svgElement("path", { d: element.getAttribute("d") });
  const { a, b, c, d, e, f } = svg.getScreenCTM().inverse().multiply(element.parentNode.getScreenCTM());
  const transform = `matrix(${[a, b, c, d, e, f]})`;
  return svgElement("g", { class: "marker", transform, "data-row": itemOf(element).datum.row }, shape);
}

export function markIn(box) {
  for (const old of all(".marker", box)) old.remove();
  const rows = new Set(Object.values(marked).flat());
  const svg = box.querySelector("svg");
  if (!rows.size || !svg) return;
  const elements = all(".role-mark > *", svg).filter((element) => rows.has(itemOf(element).datum?.row));
  svg.append(...elements.map((element) => marker(element, svg)));
}

/** Replaces the rows that are marked for one reason: "pointed", "pinned" or "searched". */
export function mark(reason, rows) {
  if (String(rows) === String(marked[reason])) return;
  marked[reason] = rows;
  all(".chart.rows").forEach(markIn);
}

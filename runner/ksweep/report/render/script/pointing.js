// Naming what the pointer or a finger is on. Pointing at a row marks it, and a click or a tap keeps the mark.
import { all } from "dom";
import { itemOf, mark } from "marks";

const MOUSE_REACH = 12;
const FINGER_REACH = 24;
const REACH_OVER_A_SHAPE = 5;
const tip = document.getElementById("tip");

/** The nearest dot that has a tip, whatever is drawn over it. */
function nearestDot(box, event, reach) {
  let nearest;
  for (const layer of all(".mark-symbol.role-mark", box)) {
    const toScreen = layer.getScreenCTM();
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
    for (const item of [...layer.children].map(itemOf)) {
      const distance = toScreen.a * Math.hypot(item.x - pointer.x, item.y - pointer.y);
      if (item.tooltip && distance <= reach) {
        nearest = item;
        reach = distance;
      }
    }
  }
  return nearest;
}

function itemAt(event) {
  const box = event.target.closest(".chart");
  if (!box) return undefined;
  const under = itemOf(event.target);
  if (under?.tooltip) return nearestDot(box, event, REACH_OVER_A_SHAPE) ?? under;
  return nearestDot(box, event, event.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH);
}

function showTip(text, event) {
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  // A finger would cover what is below it.
  const top = event.pointerType === "touch" ? event.clientY - tip.offsetHeight - 28 : event.clientY + 14;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.max(0, Math.min(top, innerHeight - tip.offsetHeight - 4))}px`;
}

/** Shows the tip, and gives the row pointed at in a list of one or none. */
function pointAt(event) {
  const item = itemAt(event);
  showTip(item?.tooltip ?? event.target.closest("[data-tip]")?.dataset.tip, event);
  const row = item?.datum.row;
  return Number.isInteger(row) ? [row] : [];
}

export function enablePointing() {
  document.body.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") mark("pointed", pointAt(event));
  });
  document.body.addEventListener("pointerup", (event) => {
    const rows = pointAt(event);
    if (event.target.closest(".chart.rows")) mark("pinned", rows);
  });
  addEventListener("scroll", () => (tip.hidden = true));
}

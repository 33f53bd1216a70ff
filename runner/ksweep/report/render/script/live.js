// Filling in each element of the class `live` only as it nears the screen, since a report has very many charts.
import { drawChart } from "charts";
import { all } from "dom";
import { showFlows } from "flows";
import { listMembers } from "members";
import { listPaths } from "paths";

const MARGIN = 600;
const contents = new Map();
const waiting = new Set();
const watcher = new IntersectionObserver(
  (entries) => entries.forEach(({ isIntersecting, target }) => isIntersecting && wake(target)),
  { rootMargin: `${MARGIN}px` },
);

async function wake(box) {
  if (!waiting.delete(box)) return;
  watcher.unobserve(box);
  const { data, candidate } = contents.get(box);
  if (box.matches(".members")) listMembers(box, data, candidate);
  else if (box.matches(".paths")) listPaths(box, candidate);
  else if (box.matches(".flows")) showFlows(box, data);
  else await drawChart(box, data);
}

function wait(box) {
  waiting.add(box);
  watcher.observe(box);
}

/** `live` has the data of each live element of the part, in order. */
export function enliven(part, live, candidate) {
  all(".live", part).forEach((box, i) => {
    contents.set(box, { data: live[i], candidate });
    wait(box);
  });
}

export function release(part) {
  for (const box of all(".live", part)) {
    box.view?.finalize();
    contents.delete(box);
    waiting.delete(box);
    watcher.unobserve(box);
  }
}

export const wakeWithin = (block) => Promise.all([...waiting].filter((box) => block.contains(box)).map(wake));

/** Fills in what is near the screen now, so that its height is known. */
export function wakeNear() {
  const near = [...waiting].filter((box) => {
    const { top, bottom } = box.getBoundingClientRect();
    return bottom > -MARGIN && top < innerHeight + MARGIN;
  });
  return Promise.all(near.map(wake));
}

/** As when a phone is turned. Paper has a width of its own, but takes the charts as they are. */
export function redrawAtNewWidths() {
  const main = document.querySelector("main");
  let width = main.clientWidth;
  addEventListener("resize", () => {
    if (main.clientWidth === width || matchMedia("print").matches) return;
    width = main.clientWidth;
    all(".live:not(.members, .paths)").forEach(wait);
  });
}

export function printInFull() {
  addEventListener("beforeprint", () => {
    wakeWithin(document);
    const closed = all("details:not([open])");
    closed.forEach((table) => (table.open = true));
    addEventListener("afterprint", () => closed.forEach((table) => (table.open = false)), { once: true });
  });
}

// Two candidates of the reader's choice against each other, and the first of them across k.
import { pageData, say } from "data";
import { all, button, clusterCell, distinct, element } from "dom";
import { flowDiagram } from "ribbons";
import { ids } from "rows";
import { commonRows, streamsBetween } from "streams";

const MOST_NAMED_AT_FIRST = 60;
const LEAST_STRIDE = 46;

function offerCandidates(menu, selectedName) {
  const groups = distinct(pageData.candidates.map(({ pipeline }) => pipeline)).map((pipeline) => {
    const options = pageData.candidates.flatMap((one, i) =>
      one.pipeline === pipeline ? [new Option(one.label, i)] : [],
    );
    return element("optgroup", { label: pipeline }, ...options);
  });
  menu.append(...groups);
  menu.value = pageData.candidates.findIndex(({ name }) => name === selectedName);
}

/** Every row's id, the later ones behind a button. */
function idsCell(rows) {
  const names = rows.map((row) => ids[row]);
  const comma = say(names.some((name) => name.includes(say("comma"))) ? "semicolon" : "comma");
  const cell = element("td", {}, names.slice(0, MOST_NAMED_AT_FIRST).join(comma));
  const rest = names.slice(MOST_NAMED_AT_FIRST);
  if (rest.length) {
    const more = element("span", { hidden: true }, comma + rest.join(comma));
    const show = button(say("show_more", { count: rest.length }), () => {
      more.hidden = false;
      show.remove();
    });
    cell.append(more, show);
  }
  return cell;
}

const sampleNote = (count) => (count < pageData.rows.total ? say("on_sample", { count }) : "");

function showPair(box, first, second) {
  const count = commonRows([first, second]);
  const streams = streamsBetween(first, second, count);
  const moving = streams.filter(({ moves }) => moves);
  const moved = moving.reduce((total, { rows }) => total + rows.length, 0);
  const figure = box.querySelector("#figure-flow");
  const canvas = figure.querySelector(".flow");
  canvas.replaceChildren(flowDiagram([first, second], [streams], canvas.clientWidth));
  const blanks = { moved, count, first: first.label, second: second.label };
  figure.querySelector("output").value = `${say(moved ? "moved" : "none_moved", blanks)} ${sampleNote(count)}`;

  const lines = moving.map(({ from, to, rows }) => {
    const size = element("td", { className: "n" }, rows.length.toLocaleString("en"));
    return element("tr", {}, clusterCell(first.clusters[from]), clusterCell(second.clusters[to]), size, idsCell(rows));
  });
  box.querySelector("tbody").replaceChildren(...lines);
  box.querySelector(".table").hidden = !moved;
}

function showAcrossK(box, { pipeline, algorithm }) {
  const series = pageData.candidates.filter((one) => one.pipeline === pipeline && one.algorithm === algorithm);
  series.sort((a, b) => a.k - b.k);
  const figure = box.querySelector("#figure-flow-by-k");
  figure.hidden = series.length < 2;
  if (figure.hidden) return;
  const count = commonRows(series);
  const steps = series.slice(1).map((candidate, i) => streamsBetween(series[i], candidate, count));
  const canvas = figure.querySelector(".flow");
  canvas.replaceChildren(flowDiagram(series, steps, Math.max(canvas.clientWidth, LEAST_STRIDE * steps.length)));
  figure.querySelector("output").value = `${say("across_k", { pipeline, algorithm })} ${sampleNote(count)}`;
}

/** `opening` names the two candidates to begin with. */
export function showFlows(box, opening) {
  const menus = all("select", box);
  const areFilled = menus[0].length > 0;
  if (!areFilled) menus.forEach((menu, i) => offerCandidates(menu, opening[i]));
  box.onchange = () => {
    const [first, second] = menus.map((menu) => pageData.candidates[menu.value]);
    showPair(box, first, second);
    showAcrossK(box, first);
  };
  box.onchange();
}

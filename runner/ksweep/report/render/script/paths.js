// The cluster of each unit of a panel in each period.
import { pageData, say } from "data";
import { clusterChip, element } from "dom";
import { labelsOf, unitAndPeriod } from "rows";
import { matches, searchText, whereElse } from "search";

const MOST_UNITS = 15;

/** For each unit among these rows, its label in each period that it has a row for. */
function pathsOf(rows, labels) {
  const paths = new Map();
  for (const row of rows.filter((row) => row < labels.length)) {
    const { unit, period } = unitAndPeriod(row);
    if (!paths.has(unit)) paths.set(unit, []);
    paths.get(unit)[period] = labels[row];
  }
  return [...paths];
}

function moves(path) {
  const labels = Object.values(path);
  return labels.filter((label, i) => i && label !== labels[i - 1]).length;
}

export function listPaths(box, candidate) {
  const { periods } = pageData.rows;
  const heads = ["", ...periods].map((period) => element("th", {}, period));
  box.querySelector("thead").replaceChildren(element("tr", {}, ...heads));

  function line([unit, path]) {
    const chips = periods.map((_, period) => (period in path ? clusterChip(candidate.clusters[path[period]]) : "–"));
    return element("tr", {}, element("td", {}, unit), ...chips.map((chip) => element("td", { className: "n" }, chip)));
  }

  function refresh() {
    const rows = matches();
    const paths = pathsOf(rows, labelsOf(candidate));
    if (!searchText()) paths.sort(([, a], [, b]) => moves(b) - moves(a));
    const shown = paths.slice(0, MOST_UNITS);
    box.querySelector("tbody").replaceChildren(...shown.map(line));
    const known = labelsOf(candidate).length;
    const sample = known < pageData.rows.total ? [say("on_sample", { count: known })] : [];
    const count = say("shown_of", { shown: shown.length, total: paths.length });
    box.querySelector("output").value = [count, ...whereElse(rows), ...sample].join(" · ");
  }

  box.querySelector("input").value = searchText();
  box.addEventListener("searched", refresh);
  refresh();
}

// The searchable list of rows. It grows as the reader scrolls down it.
import { pageData, say } from "data";
import { all, clusterCell, element } from "dom";
import { drawnCount, clustersInUse, ids, labelsOf } from "rows";
import { matches, searchText, whereElse, whereIs } from "search";
import { compare, onSort, showOrder } from "sorting";

const BATCH = 200;
const NEAR_THE_END = 300;
const LARGEST_YEAR = 9999;

/** The heading and direction by which the reader sorted last. It outlasts a switch of candidate. */
let order;

/** A column has as many decimals as its values need, up to what its range makes worth reading. */
function formatFor(column) {
  const numbers = column.filter((value) => typeof value === "number");
  const low = Math.min(...numbers);
  const high = Math.max(...numbers);
  const range = high > low ? high - low : Math.abs(high) || 1;
  const most = Math.max(0, Math.min(12, 4 - Math.ceil(Math.log10(range))));
  let places = 0;
  while (places < most && numbers.some((value) => Number(value.toFixed(places)) !== value)) places++;
  const useGrouping = Math.max(-low, high) > LARGEST_YEAR;
  return new Intl.NumberFormat("en", { minimumFractionDigits: places, maximumFractionDigits: places, useGrouping });
}

function figureCell(value, format) {
  // Adding 0 turns -0 into 0.
  const text = typeof value === "number" ? format.format(value + 0) : (value ?? "–");
  return element("td", { className: typeof value === "string" ? "" : "n" }, text);
}

const IN_FULL = { format: String };

/**
 * `figures` are the columns after the id and the cluster. They have values for the drawn rows only. `filled` gives, by
 * column, the rows whose value was missing.
 */
export function listMembers(box, { figures, filled }, candidate) {
  const table = box.querySelector("table");
  const body = table.tBodies[0];
  const scroller = table.parentNode;
  const clusterMenu = box.querySelector("select");
  const headings = all("th", table).map((head) => head.textContent);
  const labels = labelsOf(candidate);
  const formats = figures.map(formatFor);
  const gaps = Object.entries(filled).map(([column, rows]) => [column, new Set(rows)]);
  let listed = [];

  function line(row, formats) {
    const cluster =
      row < labels.length ? clusterCell(candidate.clusters[labels[row]]) : element("td", {}, say("see_labels"));
    const cells = figures.map((column, i) => figureCell(column[row], formats[i]));
    for (const [column, rows] of gaps) cells[column].classList.toggle("filled", rows.has(row));
    return element("tr", {}, element("td", {}, ids[row]), cluster, ...cells);
  }

  function extend() {
    body.append(...listed.slice(body.rows.length, body.rows.length + BATCH).map((row) => line(row, formats)));
  }

  function refresh() {
    const matching = matches();
    listed = matching.filter((row) => !clusterMenu.value || labels[row] === Number(clusterMenu.value));
    const column = headings.indexOf(order?.heading);
    if (column >= 0) {
      const values = [ids, labels, ...figures][column];
      listed.sort((a, b) => compare(values[a], values[b], order.sign));
      showOrder(table, column, order.sign);
    }
    body.replaceChildren();
    scroller.scrollTop = 0;
    extend();
    const count = say("shown_of", { shown: listed.length, total: pageData.rows.total });
    const hidden = searchText() && !listed.length && matching.length ? [whereIs(matching[0], candidate)] : [];
    const isSortedInPart = column > 1 && drawnCount < pageData.rows.total;
    const unsorted = isSortedInPart ? [say("sorted_in_part", { count: drawnCount })] : [];
    box.querySelector("output").value = [count, ...hidden, ...whereElse(matching)].join(" · ");
    box.querySelector(".partial").textContent = [...shortfall(), ...unsorted].join(" ");
  }

  /** A sentence if the page does not know all the rows that were asked for. */
  function shortfall() {
    const total = clusterMenu.value ? candidate.sizes[clusterMenu.value] : pageData.rows.total;
    const known = clusterMenu.value ? labels.filter((label) => label === Number(clusterMenu.value)) : labels;
    return known.length < total ? [say("only_some", { count: known.length, total })] : [];
  }

  function everyLine() {
    const inFull = figures.map(() => IN_FULL);
    const warnings = shortfall().map((text) => element("tr", {}, element("td", {}, text)));
    return [...warnings, table.rows[0], ...listed.map((row) => line(row, inFull))];
  }

  clusterMenu.append(...clustersInUse(candidate).map(({ title, label }) => new Option(title, label)));
  clusterMenu.onchange = refresh;
  box.querySelector("input").value = searchText();
  box.addEventListener("searched", refresh);
  box.everyLine = everyLine;
  scroller.onscroll = () => {
    if (scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END) extend();
  };
  onSort(table, (column, sign) => {
    order = { heading: headings[column], sign };
    refresh();
  });
  refresh();
}

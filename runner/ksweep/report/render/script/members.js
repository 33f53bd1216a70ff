// The searchable list of rows. It grows as the reader scrolls down it.
import { say } from "data";
import { all, clusterCell, element } from "dom";
import { clustersInUse, ids, labelsOf } from "rows";
import { matches, searchText, whereElse } from "search";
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
  return element("td", { className: "n" }, text);
}

/** `figures` are the columns after the id and the cluster. They have values for the drawn rows only. */
export function listMembers(box, figures, candidate) {
  const table = box.querySelector("table");
  const body = table.tBodies[0];
  const scroller = table.parentNode;
  const clusterMenu = box.querySelector("select");
  const headings = all("th", table).map((head) => head.textContent);
  const labels = labelsOf(candidate);
  const formats = figures.map(formatFor);
  let listed = [];

  function line(row) {
    const cluster =
      row < labels.length ? clusterCell(candidate.clusters[labels[row]]) : element("td", {}, say("see_labels"));
    const cells = figures.map((column, i) => figureCell(column[row], formats[i]));
    return element("tr", {}, element("td", {}, ids[row]), cluster, ...cells);
  }

  function extend() {
    body.append(...listed.slice(body.rows.length, body.rows.length + BATCH).map(line));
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
    const count = say("shown_of", { shown: listed.length, total: ids.length });
    box.querySelector("output").value = [count, ...whereElse(matching)].join(" · ");
  }

  clusterMenu.append(...clustersInUse(candidate).map(({ title, label }) => new Option(title, label)));
  clusterMenu.onchange = refresh;
  box.querySelector("input").value = searchText();
  box.addEventListener("searched", refresh);
  box.everyLine = () => [table.rows[0], ...listed.map(line)];
  scroller.onscroll = () => {
    if (scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END) extend();
  };
  onSort(table, (column, sign) => {
    order = { heading: headings[column], sign };
    refresh();
  });
  refresh();
}

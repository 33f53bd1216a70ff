// Tables that the reader can sort, and filter by a menu for each of some columns.
import { say } from "data";
import { all, distinct, element } from "dom";
import { compare, onSort } from "sorting";

function valueOf(cell) {
  if (!cell.matches(".n")) return cell.textContent;
  return cell.dataset.value ? Number(cell.dataset.value) : null;
}

function menuFor(table, column) {
  const texts = all("tbody tr", table).map((row) => row.cells[column].textContent);
  const options = distinct(texts)
    .sort((a, b) => compare(a, b, 1))
    .map((text) => new Option(text));
  return element("select", {}, new Option(say("all"), ""), ...options);
}

export function enableSifting(block) {
  const table = block.querySelector("table");
  const rows = all("tbody tr", table);
  onSort(table, (column, sign) => {
    rows.sort((a, b) => compare(valueOf(a.cells[column]), valueOf(b.cells[column]), sign));
    table.tBodies[0].append(...rows);
  });

  const filters = JSON.parse(block.dataset.filters).map((column) => ({ column, menu: menuFor(table, column) }));
  const count = element("output");
  const labels = filters.map(({ column, menu }) =>
    element("label", {}, table.rows[0].cells[column].textContent, " ", menu),
  );
  const controls = element("div", { className: "controls" }, ...labels, count);
  const filtered = element("p", { className: "note filtered" });
  controls.onchange = () => {
    const active = filters.filter(({ menu }) => menu.selectedIndex > 0);
    for (const row of rows) {
      row.hidden = active.some(
        ({ column, menu }) => row.cells[column].textContent !== menu.selectedOptions[0].textContent,
      );
    }
    count.value = say("shown_of", { shown: rows.filter((row) => !row.hidden).length, total: rows.length });
    const wishes = active.map(({ column, menu }) => `${table.rows[0].cells[column].textContent} = ${menu.value}`);
    filtered.textContent = active.length
      ? say("filtered", { wishes: wishes.join(say("comma")), count: count.value })
      : "";
  };
  table.parentNode.before(controls, filtered);
}

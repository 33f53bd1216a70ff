// Sorting a table by a click on a column's heading.
import { all } from "dom";

const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

/** Compares numbers or texts. `sign` is 1 for rising and -1 for falling; missing values come last either way. */
export function compare(a, b, sign) {
  if (a == null || b == null) return (a == null) - (b == null);
  return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

export function showOrder(table, column, sign) {
  const order = sign > 0 ? "ascending" : "descending";
  all("th", table).forEach((head, i) => {
    head.ariaSort = i === column ? order : null;
  });
}

/** Calls `sort(column, sign)` at each click. The second click on a heading turns the order round. */
export function onSort(table, sort) {
  all("th", table).forEach((head, column) => {
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      showOrder(table, column, sign);
      sort(column, sign);
    };
  });
}

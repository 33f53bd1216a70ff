// The searchable list of rows. `columns` holds the ids, the clusters, and then figures.
function listMembers(box, columns) {
  const MOST = 200;
  const [search, only, count, body] = ["input", "select", "output", "tbody"].map((tag) => box.querySelector(tag));
  const clusters = box.querySelector("template").content;
  
  const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });
  const [ids, labels] = columns;
  const order = ids.map((_, row) => row);

  // A column has as many decimals as its values need, up to what its size makes worth reading.
  const formats = columns.map((column) => {
    const numbers = column.filter((value) => typeof value === "number");
    const largest = numbers.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
    const most = Math.max(0, Math.min(12, 3 - Math.floor(Math.log10(largest))) + (largest >= 1000 && largest < 1e5));
    let places = 0;
    while (places < most && numbers.some((value) => +value.toFixed(places) !== value)) places++;
    return new Intl.NumberFormat("en", { minimumFractionDigits: places, maximumFractionDigits: places });
  });

  function cell(column, row, format) {
    const value = column[row];
    if (column === labels) return clusters.querySelector(`[data-cluster="${value}"]`).cloneNode(true);
    const td = document.createElement("td");
    td.textContent = typeof value === "number" ? format.format(value) : (value ?? "–");
    if (column !== ids) td.className = "n";
    return td;
  }

  function show() {
    const text = search.value.trim().toLowerCase();
    const found = order.filter((row) => ids[row].toLowerCase().includes(text) && (!only.value || labels[row] === +only.value));
    body.replaceChildren();
    for (const row of found.slice(0, MOST)) body.insertRow().append(...columns.map((column, i) => cell(column, row, formats[i])));
    count.value = `${Math.min(found.length, MOST)} / ${found.length}`;
  }

  const heads = box.querySelectorAll("th");
  heads.forEach((head, i) => {
    head.onclick = () => {
      const sign = head.ariaSort === "ascending" ? -1 : 1;
      const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
      order.sort((a, b) => (columns[i][a] === null) - (columns[i][b] === null) || sign * compare(columns[i][a], columns[i][b]));
      for (const other of heads) other.ariaSort = other !== head ? null : sign > 0 ? "ascending" : "descending";
      show();
    };
  });
  search.oninput = only.onchange = show;
  show();
}

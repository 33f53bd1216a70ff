// A table on the clipboard, both as text with tabs and as HTML, so that Excel and Word each paste a table.
import { all, element } from "dom";

const FORMULA = /^[=+\-@]/;
const NUMBER = /^[+-]?[\d,.]+(e[+-]?\d+)?%?$/;

function textOf(cell) {
  const copy = cell.cloneNode(true);
  all(".chip", copy).forEach((chip) => chip.append(" "));
  all("td > button", copy).forEach((button) => button.remove());
  const text = copy.textContent.replace(/\s+/g, " ").trim();
  // A spreadsheet must not take a user's text for a formula.
  return FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

const quoted = (text) => (text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text);

/** Excel's and LibreOffice's marks for a cell that is text, so that 0032 keeps its zeros and 1-2 is no date. */
function pastedCell(cell) {
  const pasted = element("td", {}, textOf(cell));
  if (!cell.matches("td.n") || !NUMBER.test(pasted.textContent)) {
    pasted.setAttribute("style", "mso-number-format:'\\@'");
    pasted.setAttribute("sdnum", "1033;0;@");
  }
  return pasted;
}

/** Copies the lines that no filter hides, and tells whether the browser allowed it. */
export function copyTable(block) {
  const lines = block.everyLine?.() ?? all("tr:not([hidden])", block);
  const table = element("table");
  for (const line of lines) table.append(element("tr", {}, ...[...line.cells].map(pastedCell)));
  const texts = all("tr", table).map((line) => [...line.cells].map((cell) => cell.textContent));
  const write = (event) => {
    event.clipboardData.setData("text/plain", texts.map((line) => line.map(quoted).join("\t")).join("\n"));
    event.clipboardData.setData("text/html", table.outerHTML);
    event.preventDefault();
  };
  // The newer navigator.clipboard is missing on pages that are served over plain http.
  document.addEventListener("copy", write);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", write);
  return copied;
}

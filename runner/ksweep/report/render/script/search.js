// Finding rows by name. All search boxes of the page hold the same text.
import { pageData, say } from "data";
import { all } from "dom";
import { mark } from "marks";
import { drawnCount, ids, labelsOf } from "rows";

const MOST_MARKED = 50;
const UNACCENTED = { ø: "o", ł: "l", đ: "d", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
let searched = "";
let plainIds;

/** Without case, accents, and the marks that part words. */
function plain(text) {
  const letters = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\s_'’]|(?<!\d)[.,-]|[.,-](?!\d)/g, "");
  return letters.replace(/[øłđıßæœ]/g, (letter) => UNACCENTED[letter]);
}

export const searchText = () => searched;

/** The rows whose id holds the text, those that equal it first. With no text, all rows. */
export function matches() {
  const wanted = plain(searched);
  const rows = [...ids.keys()];
  if (!wanted) return rows;
  plainIds ??= ids.map(plain);
  const holding = rows.filter((row) => plainIds[row].includes(wanted));
  return holding.sort((a, b) => (plainIds[b] === wanted) - (plainIds[a] === wanted));
}

/** Sentences on the rows that the search cannot list: where they are, or why they were left out. */
export function whereElse(rows) {
  const wanted = plain(searched);
  if (!wanted) return [];
  const sentences = pageData.rows.leftOut.flatMap(({ reason, ids }) => {
    const id = ids.find((one) => plain(one).includes(wanted));
    return id === undefined ? [] : [say("left_out", { id, reason })];
  });
  if (!rows.length && !sentences.length) sentences.push(say("no_match"), ...pageData.rows.unlisted);
  return sentences;
}

/** A sentence on a row's cluster. It names the candidate, since the page can show several. */
export function whereIs(row, candidate) {
  const cluster = candidate.clusters[labelsOf(candidate)[row]]?.title ?? say("see_labels");
  return say("is_in", { id: ids[row], cluster, candidate: candidate.label });
}

/** What a figure's search box says of the matches. */
function outcome(rows) {
  if (!plain(searched) || !rows.length) return [];
  const [first] = rows;
  const sentences = [whereIs(first, pageData.candidates[pageData.chosen])];
  if (first >= drawnCount) sentences.push(say("not_drawn"));
  if (rows.length > 1) sentences.push(say("more_matches", { count: rows.length - 1 }));
  return sentences;
}

export function search(text) {
  searched = text;
  const rows = matches();
  for (const box of all("input.find")) if (box.value !== text) box.value = text;
  for (const output of all("figure output.found")) output.value = [...outcome(rows), ...whereElse(rows)].join(" ");
  mark("searched", plain(text) ? rows.filter((row) => row < drawnCount).slice(0, MOST_MARKED) : []);
  for (const list of all(".members, .paths")) list.dispatchEvent(new Event("searched"));
}

export function enableSearch() {
  document.addEventListener("input", ({ target }) => target.matches("input.find") && search(target.value));
}

// What travels compressed beside the page's text. `render/cargo.py` packs it.
const packed = Uint8Array.from(atob(document.getElementById("cargo").textContent), (letter) => letter.charCodeAt(0));
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const shelves = (await new Response(unpacked).text()).split("\n\n").map((shelf) => shelf.split("\n"));
const pool = new Map();

/** The list at an address. It is parsed once, and shared by all who ask. */
export function pooled([shelf, line]) {
  const key = `${shelf} ${line}`;
  if (!pool.has(key)) pool.set(key, JSON.parse(shelves[shelf][line]));
  return pool.get(key);
}

/** The value at an address, with the pooled lists that it refers to filled in. */
export function load([shelf, line]) {
  return JSON.parse(shelves[shelf][line], (_, value) => (value?.$ ? pooled(value.$) : value));
}

export const cargo = load([shelves.length - 1, 0]);

/** The catalogue's text `page_CODE`, with its blanks filled. */
export function say(code, blanks = {}) {
  return cargo.words[code].replace(/\{(\w+)\}/g, (_, blank) => blanks[blank].toLocaleString("en"));
}

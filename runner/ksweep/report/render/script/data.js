// What travels compressed beside the page's text. `render/page_data.py` packs it.
const packed = Uint8Array.from(atob(document.getElementById("page_data").textContent), (letter) =>
  letter.charCodeAt(0),
);
const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
const groups = (await new Response(unpacked).text()).split("\n\n").map((group) => group.split("\n"));
const pool = new Map();

/** The list at an address. It is parsed once, and shared by all who ask. */
export function pooled([group, line]) {
  const key = `${group} ${line}`;
  if (!pool.has(key)) pool.set(key, JSON.parse(groups[group][line]));
  return pool.get(key);
}

/** The value at an address, with the pooled lists that it refers to filled in. */
export function load([group, line]) {
  return JSON.parse(groups[group][line], (_, value) => (value?.$ ? pooled(value.$) : value));
}

export const pageData = load([groups.length - 1, 0]);

/** The catalogue's text `page_CODE`, with its blanks filled. */
export function say(code, blanks = {}) {
  return pageData.words[code].replace(/\{(\w+)\}/g, (_, blank) => blanks[blank].toLocaleString("en"));
}

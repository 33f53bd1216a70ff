// Which rows go from which cluster of one candidate to which of another.
import { labelsOf } from "rows";

/**
 * For each line of a square table of counts, the column that it is paired with, so that the paired counts have the
 * largest sum. This is the Hungarian method, by shortest augmenting paths.
 */
function bestPairing(counts) {
  const size = counts.length;
  const start = size; // a spare column, from which each path sets out
  const lineOf = Array(size + 1).fill(-1);
  const linePrice = Array(size).fill(0);
  const columnPrice = Array(size + 1).fill(0);
  for (const newLine of counts.keys()) {
    const slack = Array(size).fill(Infinity);
    const cameFrom = Array(size);
    const reached = new Set();
    let column = start;
    lineOf[start] = newLine;
    while (lineOf[column] >= 0) {
      reached.add(column);
      const line = lineOf[column];
      const open = [...counts.keys()].filter((other) => !reached.has(other));
      for (const other of open) {
        const cost = -counts[line][other] - linePrice[line] - columnPrice[other];
        if (cost < slack[other]) {
          slack[other] = cost;
          cameFrom[other] = column;
        }
      }
      column = open.reduce((best, other) => (slack[other] < slack[best] ? other : best));
      const step = slack[column];
      for (const other of reached) {
        linePrice[lineOf[other]] += step;
        columnPrice[other] -= step;
      }
      for (const other of open) slack[other] -= step;
    }
    for (; column !== start; column = cameFrom[column]) lineOf[column] = lineOf[cameFrom[column]];
  }
  return counts.map((_, line) => lineOf.indexOf(line));
}

/** How many rows have a known label under all these candidates. */
export const commonRows = (candidates) => Math.min(...candidates.map((candidate) => labelsOf(candidate).length));

/**
 * The streams among the first `count` rows: `from` and `to` are labels. A stream `moves` unless its two clusters are
 * paired, which is how `ksweep compare` counts too. Noise is paired with noise.
 */
export function streamsBetween(first, second, count) {
  const size = Math.max(first.clusters.length, second.clusters.length);
  const table = Array.from({ length: size }, () => Array.from({ length: size }, () => []));
  const before = labelsOf(first);
  const after = labelsOf(second);
  for (let row = 0; row < count; row++) table[before[row]][after[row]].push(row);

  // Of pairings that keep as many rows, the one that the colours show is taken.
  const areAlike = (from, to) => first.clusters[from]?.colour === second.clusters[to]?.colour;
  const weighed = table.map((line, from) => line.map((rows, to) => size * rows.length + areAlike(from, to)));
  const counts = weighed.slice(1).map((line) => line.slice(1));
  const partners = [0, ...bestPairing(counts).map((column) => column + 1)];
  const streams = table.flatMap((line, from) =>
    line.map((rows, to) => ({ from, to, rows, moves: partners[from] !== to })),
  );
  return streams.filter(({ rows }) => rows.length);
}

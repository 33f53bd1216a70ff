// The rows that the page knows: first those that the figures draw, then the rest of a long table.
import { pageData, pooled } from "data";

export const drawnCount = pageData.rows.drawn.length;
export const ids = [...pageData.rows.drawn, ...pageData.rows.others];

/** Each row's label. The list ends after the drawn rows if the page had no room for the others'. */
export function labelsOf(candidate) {
  candidate.allLabels ??= candidate.labels.flatMap(pooled);
  return candidate.allLabels;
}

/** The clusters that have rows, with noise last. */
export function clustersInUse(candidate) {
  const [noise, ...clusters] = candidate.clusters;
  return candidate.noise ? [...clusters, noise] : clusters;
}

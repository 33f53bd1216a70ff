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

/** In a panel, a row's id is its unit, a space and its period. The period is given as a position. */
export function unitAndPeriod(row) {
  const { periods } = pageData.rows;
  const [name] = periods.filter((period) => ids[row].endsWith(` ${period}`)).sort((a, b) => b.length - a.length);
  return name ? { unit: ids[row].slice(0, -name.length - 1), period: periods.indexOf(name) } : { unit: ids[row] };
}

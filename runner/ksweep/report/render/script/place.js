// Where the reader is. A place is told by blocks and not in pixels, since what is above it may change height.
import { all } from "dom";
import { wakeNear } from "live";

const READING_LINE = 0.3;
const MOST_ANCHORS = 12;

const aboveReadingLine = (block) => block.getBoundingClientRect().top <= READING_LINE * innerHeight;

export const sectionInView = () => all("section").filter(aboveReadingLine).at(-1)?.id;

/** The block being read and its distance from the top of the screen; then those before it, in case it is gone. */
export function currentPlace() {
  const blocks = all("#top, section, .part > [id]").filter(aboveReadingLine);
  return blocks
    .slice(-MOST_ANCHORS)
    .reverse()
    .map((block) => ({ id: block.id, top: block.getBoundingClientRect().top }));
}

/** Scrolls, draws what that brings near, and scrolls again, since drawing changes heights. */
async function settle(scroll) {
  scroll();
  await wakeNear();
  scroll();
}

export async function returnTo(place) {
  const anchor = place.find(({ id }) => document.getElementById(id));
  if (!anchor) return;
  await settle(() => scrollBy(0, document.getElementById(anchor.id).getBoundingClientRect().top - anchor.top));
}

export async function goTo(id) {
  const block = document.getElementById(id);
  if (block) await settle(() => block.scrollIntoView());
}

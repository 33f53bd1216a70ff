// The bar that chooses a candidate, and the sections that follow it.
import { pageData, load } from "data";
import { all, distinct, element } from "dom";
import { enliven, release } from "live";
import { currentPlace, returnTo } from "place";
import { addTools } from "tools";

export const chosen = pageData.candidates[pageData.chosen];
export let onShow = chosen;

const bar = document.getElementById("switch");
const menus = bar ? all("select", bar) : [];
const back = bar?.querySelector("button");
/** Whether the reader left each folded table open, also while the candidate on show lacks that table. */
const unfolded = new Map();

const partOf = (key) => document.querySelector(`#${key} > .part`);

function offer(menu, values, selected) {
  // A menu that is refilled while it is open loses the keyboard's place.
  const offered = all("option", menu).map(({ value }) => value);
  if (JSON.stringify(offered) !== JSON.stringify(values))
    menu.replaceChildren(...values.map((value) => new Option(value, value)));
  menu.value = selected;
}

/** Each menu offers what the menus before it allow, and keeps the wish if it can. Gives the candidate that is left. */
function setMenus(wish) {
  let left = pageData.candidates;
  for (const menu of menus) {
    const offered = distinct(left.map((candidate) => candidate[menu.name]));
    const value = [wish[menu.name], chosen[menu.name], offered[0]].find((one) => offered.includes(one));
    offer(menu, offered, value);
    left = left.filter((candidate) => candidate[menu.name] === value);
  }
  return left[0];
}

function fill(part, pieces) {
  for (const table of all("details", part)) unfolded.set(table.id, table.open);
  release(part);
  part.innerHTML = pieces.map(({ html }) => html).join("");
  for (const table of all("details", part)) table.open = unfolded.get(table.id) ?? false;
  if (onShow !== chosen) {
    for (const caption of all(".caption", part)) caption.append(element("span", { className: "of" }, onShow.label));
  }
  enliven(
    part,
    pieces.flatMap(({ live }) => live),
    onShow,
  );
  addTools(part);
}

export function show(candidate) {
  if (candidate === onShow) return;
  onShow = candidate;
  setMenus(candidate);
  back.disabled = candidate === chosen;
  for (const [key, pieces] of Object.entries(candidate.parts)) fill(partOf(key), pieces.map(load));
}

async function showInPlace(candidate) {
  const place = currentPlace();
  const barIsStuck = bar.getBoundingClientRect().top < 1;
  show(candidate);
  if (barIsStuck) await returnTo(place);
}

/** `switched` is called after each choice that the reader makes. */
export function enableSwitch(switched) {
  for (const [key, live] of Object.entries(pageData.first)) enliven(partOf(key), load(live), chosen);
  if (!bar) return;
  setMenus(chosen);
  bar.onchange = () => showInPlace(setMenus(Object.fromEntries(new FormData(bar)))).then(switched);
  back.onclick = () => {
    menus.at(-1).focus({ preventScroll: true }); // a disabled button cannot keep the keyboard's focus
    showInPlace(chosen).then(switched);
  };
}

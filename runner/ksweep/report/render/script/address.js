// The address holds the candidate on show and the section, as in #at=map&candidate=pca/kmeans/k=4. What only matters
// for a reload is kept with the browser's history: the exact place, the open tables and the search.
import { pageData } from "data";
import { all } from "dom";
import { currentPlace, goTo, returnTo, sectionInView } from "place";
import { search, searchText } from "search";
import { chosen, onShow, show } from "switch";

const PAUSE = 120;
let pending;

function fields() {
  const hash = location.hash.slice(1);
  return new URLSearchParams(hash.includes("=") ? hash : { at: hash });
}

function address() {
  const section = sectionInView();
  if (onShow === chosen) return section && scrollY > 0 ? `#${section}` : location.pathname + location.search;
  const name = encodeURIComponent(onShow.name).replaceAll("%2F", "/").replaceAll("%3D", "=");
  return `#at=${section ?? ""}&candidate=${name}`;
}

export function remember() {
  clearTimeout(pending);
  const open = all("details[open]").map(({ id }) => id);
  const state = { place: currentPlace(), open, searched: searchText(), onChosen: onShow === chosen };
  // A page that is shown inside another, as by a notebook, may have no address of its own.
  if (location.protocol !== "about:") history.replaceState(state, "", address());
}

async function follow() {
  clearTimeout(pending);
  const { state } = history;
  const named = pageData.candidates.find(({ name }) => name === fields().get("candidate"));
  show(named ?? (state?.onChosen ? chosen : onShow));
  if (state) {
    for (const table of all("details")) table.open = state.open.includes(table.id);
    search(state.searched);
    await returnTo(state.place);
  } else {
    await goTo(fields().get("at"));
  }
  remember();
}

export async function followAddress() {
  history.scrollRestoration = "manual";
  await follow();
  addEventListener("hashchange", follow);
  const rememberSoon = () => {
    clearTimeout(pending);
    pending = setTimeout(remember, PAUSE);
  };
  for (const event of ["scroll", "input", "toggle"]) addEventListener(event, rememberSoon, true);
}

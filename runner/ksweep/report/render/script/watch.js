// Reloading when the report has been written anew. `reloading.py` tells how.
import { remember } from "address";

const PAUSE = 600;
const RELOADED_FOR = "ksweep reloaded for";

/** The size of the picture beside the page, or undefined if there is none. */
function currentStamp(file) {
  return new Promise((resolve) => {
    const picture = new Image();
    picture.onload = () => resolve(`${picture.naturalWidth}x${picture.naturalHeight}`);
    picture.onerror = () => resolve(undefined);
    picture.src = `${file}?${Date.now()}`;
  });
}

export async function reloadWhenRewritten() {
  const own = document.querySelector("meta[name=stamp]");
  // A copy under another name is never written anew. One that was sent on has no stamp beside it, and looks only once.
  if (!own || !location.pathname.endsWith("/report.html")) return;
  let stamp = await currentStamp(own.dataset.file);
  if (!stamp) return;
  // If a reload has not brought the page of that stamp, as when an older one was put back, another would not either.
  const known = [undefined, own.content, sessionStorage.getItem(RELOADED_FOR)];
  if (stamp === own.content) known.pop();
  while (known.includes(stamp)) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    stamp = await currentStamp(own.dataset.file);
  }
  sessionStorage.setItem(RELOADED_FOR, stamp);
  remember();
  location.reload();
}

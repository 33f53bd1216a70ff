// Under `ksweep run --watch`, reloading when the report has been written anew. `watched.py` tells how.
import { remember } from "address";

const PAUSE = 600;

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
  if (!(await currentStamp(own.dataset.file))) return;
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
    const stamp = await currentStamp(own.dataset.file);
    if (stamp && stamp !== own.content) break;
  }
  remember();
  location.reload();
}

// Draws each chart as it nears the screen, and swaps the sections that follow the reader's candidate.
const packed = Uint8Array.from(atob(document.getElementById("cargo").textContent), (letter) => letter.charCodeAt(0));
const cargo = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
const unpack = (text) => JSON.parse(text, (_, value) => (value?.$ === undefined ? value : cargo.pool[value.$]));

const tip = document.getElementById("tip");
function showTip(_handler, event, _item, text) {
  tip.hidden = text == null || text === "";
  if (tip.hidden) return;
  tip.textContent = text;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}
addEventListener("scroll", () => (tip.hidden = true));

function letTurn(box, view) {
  box.classList.add("turns");
  box.onpointermove = ({ buttons, movementX, movementY }) => {
    if (!buttons) return;
    const pitch = Math.max(-1.5, Math.min(1.5, view.signal("pitch") + movementY / 150));
    view.signal("yaw", view.signal("yaw") + movementX / 150).signal("pitch", pitch).runAsync();
  };
}

async function draw(box, panel) {
  const { least } = panel.usermeta;
  const fitted = { width: Math.max(box.clientWidth, least), autosize: { type: "fit-x", contains: "padding" } };
  const spec = vegaLite.compile({ ...(panel.width ? {} : fitted), ...panel, config: cargo.config }).spec;
  const view = new vega.View(vega.parse(spec), { renderer: "svg", container: box, hover: true, tooltip: showTip });
  box.view = view;
  await view.runAsync();
  box.querySelector("svg").style.minWidth = `${least}px`;
  box.style.minHeight = "";
  if (panel.params) letTurn(box, view);
}

const waiting = new Map();
function wake(box) {
  const data = waiting.get(box);
  if (!waiting.delete(box)) return;
  watcher.unobserve(box);
  (box.matches(".chart") ? draw : listMembers)(box, data);
}
const watcher = new IntersectionObserver((entries) => entries.forEach((entry) => entry.isIntersecting && wake(entry.target)), {
  rootMargin: "600px",
});

const partOf = (key) => document.querySelector(`#${key} > .part`);
function enliven(key, live) {
  partOf(key).querySelectorAll(".live").forEach((box, i) => {
    waiting.set(box, live[i]);
    watcher.observe(box);
  });
}
for (const [key, live] of Object.entries(unpack(cargo.first))) enliven(key, live);

addEventListener("beforeprint", () => {
  [...waiting.keys()].forEach(wake);
  const closed = document.querySelectorAll("details:not([open])");
  closed.forEach((table) => (table.open = true));
  addEventListener("afterprint", () => closed.forEach((table) => (table.open = false)), { once: true });
});

function swap(candidate) {
  // What is at the top of the screen stays there, though what is above it changes height.
  const anchor = [...document.querySelectorAll(".part > [id]")].find((block) => block.getBoundingClientRect().bottom > 100);
  const top = anchor?.getBoundingClientRect().top;
  for (const [key, { html, live }] of Object.entries(unpack(candidate.parts))) {
    for (const box of partOf(key).querySelectorAll(".live")) {
      box.view?.finalize();
      waiting.delete(box);
      watcher.unobserve(box);
    }
    partOf(key).innerHTML = html;
    enliven(key, live);
  }
  const again = anchor && document.getElementById(anchor.id);
  if (again) scrollBy(0, again.getBoundingClientRect().top - top);
}

const form = document.getElementById("switch");
if (form) {
  const menus = [...form.querySelectorAll("select")];
  const back = form.querySelector("button");
  const chosen = cargo.candidates[cargo.chosen];

  // Each menu offers what the menus before it allow, and keeps the wish if it can.
  const settle = (wish) => {
    let left = cargo.candidates;
    for (const menu of menus) {
      const offered = [...new Set(left.map((candidate) => candidate[menu.name]))];
      const value = [wish[menu.name], chosen[menu.name], offered[0]].find((x) => offered.includes(x));
      menu.replaceChildren(...offered.map((x) => new Option(x, x, false, x === value)));
      left = left.filter((candidate) => candidate[menu.name] === value);
    }
    back.hidden = left[0] === chosen;
    return left[0];
  };
  settle(chosen);
  form.onchange = () => swap(settle(Object.fromEntries(new FormData(form))));
  back.onclick = () => swap(settle(chosen));
}
document.documentElement.dataset.ready = "";

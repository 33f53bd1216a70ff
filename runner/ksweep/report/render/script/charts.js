// Drawing a panel with Vega, and the controls that act on all panels of a figure.
import { pageData } from "data";
import { all } from "dom";
import { markIn } from "marks";

const LEAST_SCALE = 0.85;
const PIXELS_A_RADIAN = 150;
const STEEPEST_PITCH = 1.5;

/** The panel, sized for this much room. */
function fitted(panel, room) {
  const { least, reflows } = panel.usermeta;
  const filling = { width: Math.max(room, least), autosize: { type: "fit-x", contains: "padding" } };
  if (!panel.width) return { ...panel, ...filling };
  if (!reflows || room > LEAST_SCALE * panel.width) return panel;
  // Scaled down whole, its text could not be read.
  const layer = panel.layer.filter(({ name }) => !name?.startsWith("at_full_width"));
  return { ...panel, ...filling, layer, height: Math.min(panel.height, 0.75 * room) };
}

/** Below this width it scrolls sideways, so that its text stays readable. A map has no text. */
function leastWidth({ width, projection, usermeta }) {
  const isScaledWhole = width && !projection && !usermeta.reflows;
  return usermeta.least || (isScaledWhole ? LEAST_SCALE * width : 0);
}

/** The parameters that a figure's controls have set. */
function settings(figure) {
  const choice = figure.querySelector(".choice :checked");
  const switches = all(".legend button", figure);
  const values = {};
  if (choice) values.choice = Number(choice.value);
  if (switches.length) values.hidden = switches.flatMap((one, series) => (one.ariaPressed === "true" ? [] : [series]));
  return values;
}

async function update(box, parameters) {
  for (const [name, value] of Object.entries(parameters)) box.view.signal(name, value);
  await box.view.runAsync();
  markIn(box);
}

function letTurn(box) {
  let last;
  box.onpointerdown = (event) => (last = event);
  box.onpointermove = (event) => {
    if (!event.buttons || !last) return;
    const yaw = box.view.signal("yaw") + (event.clientX - last.clientX) / PIXELS_A_RADIAN;
    const pitch = box.view.signal("pitch") + (event.clientY - last.clientY) / PIXELS_A_RADIAN;
    last = event;
    update(box, { yaw, pitch: Math.max(-STEEPEST_PITCH, Math.min(STEEPEST_PITCH, pitch)) });
  };
  box.onpointerleave = () => (last = undefined);
}

export async function drawChart(box, panel) {
  const { spec } = vegaLite.compile({ ...fitted(panel, box.clientWidth), config: pageData.config });
  box.view?.finalize();
  // `pointing.js` shows the tips.
  box.view = new vega.View(vega.parse(spec), { renderer: "svg", container: box, tooltip: () => {} });
  await update(box, settings(box.closest("figure")));
  box.querySelector("svg").style.minWidth = `${leastWidth(panel)}px`;
  box.style.minHeight = "";
  if (panel.usermeta.turns) letTurn(box);
}

export function enableFigureControls() {
  document.addEventListener("click", ({ target }) => {
    const control = target.closest(".choice input, .legend button");
    if (!control) return;
    if (control.matches("button")) control.ariaPressed = String(control.ariaPressed !== "true");
    const figure = control.closest("figure");
    for (const box of all(".chart", figure)) if (box.view) update(box, settings(figure));
  });
}

// Copy on each table and Save on each figure. They are added here, since without the script they could do nothing.
import { say } from "data";
import { copyTable } from "copy";
import { all, button } from "dom";
import { wakeWithin } from "live";
import { saveFigure } from "save";
import { enableSifting } from "sifting";

const MOMENT = 1500;

function tool(code, act) {
  const made = button(say(code), () => act(made));
  made.className = `tool ${code}`;
  return made;
}

function copyButton(block) {
  return tool("copy", (pressed) => {
    pressed.textContent = say(copyTable(block) ? "copied" : "not_copied");
    setTimeout(() => (pressed.textContent = say("copy")), MOMENT);
  });
}

export function addTools(part) {
  for (const table of all(".table", part)) table.querySelector(".caption").append(copyButton(table));
  for (const list of all(".members", part)) list.querySelector(".controls").append(copyButton(list));
  for (const figure of all("figure", part)) {
    figure.querySelector("figcaption").prepend(tool("save", () => wakeWithin(figure).then(() => saveFigure(figure))));
  }
  all("[data-filters]", part).forEach(enableSifting);
}

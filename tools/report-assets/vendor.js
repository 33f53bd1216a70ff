// Reading the installed packages, and writing into the package.
import fs from "node:fs";

const here = (path) => new URL(path, import.meta.url);
export const text = (path) => fs.readFileSync(here(`node_modules/${path}`), "utf8");
export const json = (path) => JSON.parse(text(path));
export const write = (name, content) => fs.writeFileSync(here(`../../runner/ksweep/${name}`), content);

// Packages that share a licence are listed above one copy of it, each with its own copyright lines.
export function licences(packages) {
  const groups = new Map();
  for (const name of packages) {
    const file = fs.readdirSync(here(`node_modules/${name}`)).find((entry) => /^licen[cs]e/i.test(entry));
    const { version, license } = json(`${name}/package.json`);
    const lines = file ? text(`${name}/${file}`).split(/\r?\n/) : [`Licence: ${license}`];
    const owners = lines.filter((line) => /^\s*Copyright\b/.test(line));
    const terms = lines.filter((line) => !owners.includes(line)).join("\n").trim();
    const key = terms.replace(/\s+/g, " ");
    if (!groups.has(key)) groups.set(key, { terms, credits: [] });
    groups.get(key).credits.push(`${name} ${version}. ${owners.join(" ")}`.trim());
  }
  return [...groups.values()].map(({ terms, credits }) => `${credits.join("\n")}\n\n${terms}\n`).join("\n----\n\n");
}

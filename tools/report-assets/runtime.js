// vega.js: the published builds of Vega and Vega-Lite in one file, under the licences of all that they contain.
import { json, licences, text, write } from "./vendor.js";

const packages = new Set(["vega", "vega-lite"]);
for (const name of packages) {
  const needs = Object.keys(json(`${name}/package.json`).dependencies ?? {});
  for (const need of needs) if (/^(vega|d3|topojson|delaunator|robust|internmap)/.test(need)) packages.add(need);
}
const builds = ["vega", "vega-lite"].map((name) => text(`${name}/build/${name}.min.js`).replace(/\/\/# sourceMappingURL.*/, ""));
write("report/render/vendor/vega.js", `/*\n${licences([...packages].sort()).replaceAll("*/", "* /")}*/\n${builds.join("\n")}`);

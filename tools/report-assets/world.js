// world.json: Natural Earth's countries in the Equal Earth projection, each with its English and Chinese names.
import fs from "node:fs";
import { geoEqualEarth, geoPath } from "d3-geo";
import { feature } from "topojson-client";
import { presimplify, simplify } from "topojson-simplify";
import { json, licences, write } from "./vendor.js";

const WIDTH = 2000;
const SPECK = 4; // an island of less area is dropped, unless it is its country's largest
const { aliases, ambiguous, uncoded } = JSON.parse(fs.readFileSync(new URL("aliases.json", import.meta.url), "utf8"));

const atlas = json("world-atlas/countries-50m.json");
const countriesOf = (topology) =>
  feature(topology, topology.objects.countries).features.filter((country) => country.id !== "010");
const countries = countriesOf(atlas);
const coarse = countriesOf(simplify(presimplify(atlas), 0.03));
const projection = geoEqualEarth().rotate([-11, 0]).precision(0);
projection.fitWidth(WIDTH, { type: "FeatureCollection", features: countries });

function ringsOf(country) {
  const rings = [];
  const add = (x, y) => rings.at(-1).push([Math.round(x), Math.round(y)]);
  geoPath(projection, { moveTo: (x, y) => (rings.push([]), add(x, y)), lineTo: add, closePath() {} })(country);
  return rings.map((ring) => ring.filter((point, i) => String(point) !== String(ring[i - 1])));
}
const area = (ring) => ring.reduce((sum, [x, y], i) => sum + ring.at(i - 1)[0] * y - x * ring.at(i - 1)[1], 0) / 2;

function outline(country, simplified) {
  // A simplified speck can turn inside out, and would then cover the globe; so each polygon is tried alone.
  const polygons = ({ geometry }) => (geometry.type === "Polygon" ? [geometry.coordinates] : geometry.coordinates);
  const size = (coordinates) => geoPath(projection).area({ type: "Polygon", coordinates });
  const fine = polygons(country);
  const largest = Math.max(...fine.map(size));
  return fine.flatMap((exact, i) => {
    if (size(exact) < Math.min(SPECK, largest)) return [];
    const simple = polygons(simplified)[i];
    const faithful = Math.abs(size(simple) - size(exact)) < 0.3 * size(exact);
    return ringsOf({ type: "Polygon", coordinates: faithful ? simple : exact });
  }).sort((a, b) => Math.abs(area(b)) - Math.abs(area(a)));
}

const codes = json("cldr-core/supplemental/codeMappings.json").supplemental.codeMappings;
const iso = new Map(json("i18n-iso-countries/codes.json").map(([two, , numeric]) => [numeric, two]));
const territories = ["en", "zh", "zh-Hant"].map(
  (language) => json(`cldr-localenames-full/main/${language}/territories.json`).main[language].localeDisplayNames.territories,
);
const official = ["en", "zh"].map((language) => json(`i18n-iso-countries/langs/${language}.json`).countries);

const shapes = new Map();
countries.forEach((country, i) => {
  const own = country.properties.name;
  const code = uncoded[own] ?? iso.get(country.id);
  if (!shapes.has(code ?? own)) {
    const cldr = territories.flatMap((names) => ["", "-alt-short", "-alt-variant"].map((form) => names[code + form]));
    const names = code ? [...cldr, ...official.flatMap((names) => names[code] ?? []), code, codes[code]?._alpha3] : [];
    shapes.set(code ?? own, { names: [...new Set([...names, !uncoded[own] && own, ...(aliases[code] ?? [])].filter(Boolean))], rings: [] });
  }
  shapes.get(code ?? own).rings.push(...outline(country, coarse[i]).map((ring) => ring.flat()));
});

write("result/vendor/world.json", `${JSON.stringify({ ambiguous, shapes: [...shapes.values()] })}\n`);
write(
  "result/vendor/world.LICENSE.txt",
  `The outlines are Natural Earth's (public domain), by way of world-atlas. The names come from Unicode CLDR and
i18n-iso-countries, with model-made aliases (tools/report-assets/aliases.json).

${licences(["world-atlas", "cldr-core", "cldr-localenames-full", "i18n-iso-countries"])}`,
);

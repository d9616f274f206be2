// Each topic's share over time or by a column's values. They are of the topics as they were found.
import { data } from "../parts/data.js";
import { byId, element, number, percent, shape, shortened } from "../parts/elements.js";
import { classAround, classes, colourOf, idOf, labelOf, pathsOf } from "./edits.js";
import { groups, meets } from "./found.js";
import { scaleOf } from "./scale.js";

const MOST_PANELS = 12;
const MOST_BARS = 15;
const shareText = (share) => percent(share, share < 0.1 ? 1 : 0);

function tooltip(i, [share, low, high]) {
  const { names, sizes } = data.shares;
  return shape("title", {}, `${names[i]}: ${shareText(share)} (${shareText(low)} to ${shareText(high)}) of ${number(sizes[i])}`);
}

function overTime(values, shown, top, stroke) {
  const { names, days } = data.shares;
  const xOfDay = scaleOf(shown.map((i) => days[names[i]]), 32, 194);
  const x = (i) => xOfDay(days[names[i]]);
  const y = (share) => 84 - (78 * share) / top;
  const line = (subsets, part) => subsets.map((i) => `${x(i)},${y(values[i][part])}`).join(" ");
  const r = shown.length > 40 ? 0.8 : 2;
  return shape("svg", { viewBox: "0 0 200 100" },
    shape("path", { d: "M30,6V84H196", fill: "none", stroke: "#999" }),
    shape("polygon", { points: `${line(shown, 1)} ${line(shown.toReversed(), 2)}`, fill: stroke, opacity: 0.2 }),
    shape("polyline", { points: line(shown, 0), fill: "none", stroke, "stroke-width": 1.5 }),
    ...shown.map((i) => shape("circle", { cx: x(i), cy: y(values[i][0]), r, fill: stroke }, tooltip(i, values[i]))),
    shape("text", { x: 27, y: 10, "text-anchor": "end" }, shareText(top)),
    shape("text", { x: 27, y: 86, "text-anchor": "end" }, "0"),
    shape("text", { x: 30, y: 97 }, names[shown[0]]),
    shape("text", { x: 196, y: 97, "text-anchor": "end" }, names[shown.at(-1)]));
}

function asBars(values, shown, top, fill) {
  const x = (share) => 100 + (68 * share) / top;
  const bars = shown.map((i, place) => {
    const [share, low, high] = values[i];
    return shape("g", { transform: `translate(0 ${14 * place})` }, tooltip(i, values[i]),
      shape("text", { x: 96, y: 11, "text-anchor": "end" }, shortened(data.shares.names[i], 15)),
      shape("rect", { x: x(0), y: 2, width: x(share) - x(0), height: 11, fill, opacity: 0.6 }),
      shape("path", { d: `M${x(low)},7.5H${x(high)}`, stroke: "#333" }),
      shape("text", { x: x(high) + 3, y: 11 }, shareText(share)));
  });
  return shape("svg", { viewBox: `0 0 200 ${14 * shown.length + 2}` }, ...bars);
}

function captionOf(path) {
  const own = classAround(path);
  return own?.paths.length > 1 ? `${labelOf(idOf(own))}: its part ${path}` : labelOf(path);
}

// For the groups of the chosen topics, or else for the largest.
export function drawShares(ids) {
  if (!data.shares) return;
  const { column, per, names, days, sizes, values } = data.shares;
  const all = [...names.keys()];
  const largest = all.toSorted((a, b) => sizes[b] - sizes[a]).slice(0, MOST_BARS);
  const shown = all.filter((i) => (per ? names[i] in days : largest.includes(i)));
  const groupsOf = (paths) => groups.map(({ path }) => path).filter((path) => meets(paths, [path]));
  const chosen = groupsOf(ids.flatMap(pathsOf));
  const kept = groupsOf(classes().flatMap((own) => own.paths));
  const panels = chosen.length ? chosen : kept.slice(0, MOST_PANELS);
  const top = Math.max(0.01, ...panels.flatMap((path) => shown.map((i) => values[path - 1][i][2])));

  const about = ["With 95% intervals."];
  if (!chosen.length && panels.length < kept.length) about.push(`The ${panels.length} largest topics.`);
  if (shown.length < all.length) about.push(per ? "Without the undated." : `The ${shown.length} commonest values.`);
  const draw = per ? overTime : asBars;
  const panel = (path) => element("figure", element("figcaption", captionOf(path)), draw(values[path - 1], shown, top, colourOf(path)));
  byId("shares").replaceChildren(
    element("h2", `Shares by ${per ?? column} `, element("small", about.join(" "))),
    element("div.panels", ...(shown.length ? panels.map(panel) : [])));
}

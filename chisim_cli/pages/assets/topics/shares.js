// Each topic's share over time or by a column's values.
import { frame } from "../parts/chart.js";
import { data } from "../parts/data.js";
import { byId, element, isolated, number, percent, shape } from "../parts/elements.js";
import { classesWithTopics, colourOf, idOf, membership, topicName } from "./edits.js";
import { countOf, countsBySubset } from "./found.js";

const MOST_PANELS = 12;
const MOST_BARS = 15;
const ROUND_SHARES = [0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1]; // at which an axis may end
const Z = 1.959964; // a 95% interval reaches this many standard errors to each side
const shareText = (share) => percent(share, share < 0.1 ? 1 : 0);

// The share of the subset `i`, with Wilson's interval, as `plain_shares` in analysis/intervals.py has it.
function shareIn(i, count) {
  const [name, size] = [data.shares.names[i], data.shares.sizes[i]];
  const centre = (count + Z ** 2 / 2) / (size + Z ** 2);
  const radius = (Z * Math.sqrt((count * (size - count)) / size + Z ** 2 / 4)) / (size + Z ** 2);
  const [share, low, high] = [count / size, Math.max(0, centre - radius), Math.min(1, centre + radius)];
  const tooltip = `${isolated(name)}: ${shareText(share)} (${shareText(low)} to ${shareText(high)}) of ${number(size)}`;
  return { name, share, low, high, tooltip };
}

function overTime(shares, top, stroke, width) {
  const { days } = data.shares;
  const dayOf = ({ name }) => days[name] - days[shares[0].name];
  const fromMiddle = (own) => Math.abs(2 * dayOf(own) - dayOf(shares.at(-1)));
  const middle = shares.filter((own) => fromMiddle(own) < dayOf(shares.at(-1)) / 5).sort((a, b) => fromMiddle(a) - fromMiddle(b))[0];
  const isWide = width > 340;
  const ticks = [...new Set([shares[0], isWide && middle, shares.at(-1)])].filter(Boolean).map((own) => [dayOf(own), own.name]);
  const height = isWide ? 150 : 100;
  const { x, y, shapes } = frame(height, ticks, "", { width, shares: [0, top / 2, top] });
  const line = (part) => shares.map((own) => `${x(dayOf(own))},${y(own[part])}`);
  const r = shares.length > 40 ? 1 : 2.5;
  return shape("svg", { class: "chart", width, height }, ...shapes,
    shape("polygon", { points: [...line("low"), ...line("high").reverse()].join(" "), fill: stroke, opacity: 0.2 }),
    shape("polyline", { points: line("share").join(" "), fill: "none", stroke, "stroke-width": 1.5 }),
    ...shares.map((own) => shape("circle", { cx: x(dayOf(own)), cy: y(own.share), r, fill: stroke }, shape("title", {}, own.tooltip))));
}

function asBars(shares, top, fill) {
  const x = (share) => percent(share / top, 1);
  return element("div.bars", ...shares.flatMap(({ name, share, low, high, tooltip }) => [
    Object.assign(element("span", name), { title: tooltip }),
    shape("svg", { width: "100%", height: 12 }, shape("title", {}, tooltip),
      shape("rect", { width: x(share), height: 12, fill, opacity: 0.7 }),
      shape("line", { x1: x(low), x2: x(high), y1: 6, y2: 6, stroke: "currentColor" })),
    element("span", shareText(share)),
  ]));
}

// The positions of the largest sizes, in their old order.
const largest = (sizes, most) => [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]).slice(0, most).sort((a, b) => a - b);

// For the chosen topics, or else for the largest classes.
export function drawShares(chosen) {
  if (!data.shares) return;
  const { column, per, names, days, sizes } = data.shares;
  const subsets = per ? [...names.keys()].filter((i) => names[i] in days) : largest(sizes, MOST_BARS);
  const all = chosen.length ? chosen : classesWithTopics().map(idOf);
  const ids = subsets.length ? largest(all.map((id) => countOf(membership(id))), MOST_PANELS).map((i) => all[i]) : [];
  const shares = ids.map(membership).map(countsBySubset).map((counts) => subsets.map((i) => shareIn(i, counts[i])));
  const top = ROUND_SHARES.find((round) => shares.flat().every(({ high }) => high <= round));

  const about = ["With 95% intervals."];
  if (all.length > MOST_PANELS) about.push(`The ${MOST_PANELS} largest topics.`);
  if (subsets.length < names.length) about.push(per ? "Without the undated." : `The ${subsets.length} commonest values.`);
  byId("shares-title").replaceChildren(`Shares by ${per ?? isolated(column)} `, element("small", about.join(" ")));

  // A chart is drawn at the width that its panel gets, so that its type is never scaled.
  const panels = ids.map((id) => element("figure", element("figcaption", topicName(id))));
  byId("shares").replaceChildren(...panels);
  const width = panels[0]?.clientWidth;
  panels.forEach((panel, i) => panel.append((per ? overTime : asBars)(shares[i], top, colourOf(ids[i]), width)));
}

// The map of the documents, as SVG, which a finger can scroll over.
import { data } from "../parts/data.js";
import { byId, isolated, shape, shortened } from "../parts/elements.js";
import { stepOf } from "../parts/presses.js";
import { NO_TOPIC, classesAround, classesWithTopics, colourOf, idOf, labelOf } from "./edits.js";
import { labelsFor } from "./map-labels.js";

const MARGIN = 10;
const LONG_STEP = 50; // with Shift
const REACH = 24; // pixels by which a finger or the mouse may miss a point

const map = byId("map");
const ring = shape("circle", { class: "ring", r: 8, fill: "none", stroke: "#000", "stroke-width": 2, visibility: "hidden" });
const points = data.map.map(([row, x, y]) => ({ row, x, y }));
let listed = points; // only these can be pointed at
let pointed = null;
let labels;
let showsHits = false; // of a search

// From the range of the values to a side of the map.
function scaleOf(values, length) {
  const low = Math.min(...values);
  const range = Math.max(...values) - low;
  return (value) => MARGIN + (length - 2 * MARGIN) * (range ? (value - low) / range : 0.5);
}

function drawPoint(point) {
  const { row, cx, cy } = point;
  const byStrength = [...data.leaves[row].keys()].sort((i, j) => data.strengths[row][j] - data.strengths[row][i]);
  const around = classesAround(byStrength.map((i) => data.leaves[row][i]));
  point.own = around[0];
  const stroke = colourOf(point.own ? idOf(point.own) : NO_TOPIC);
  const fill = around.length > 1 ? "transparent" : stroke;
  point.circle = shape("circle", { class: "point", cx, cy, stroke, fill });
  return point.circle;
}

// It is drawn in the screen's pixels, so that its type is never scaled.
export function drawMap() {
  const { width, height } = map.getBoundingClientRect();
  const x = scaleOf(points.map((point) => point.x), width);
  const y = scaleOf(points.map((point) => point.y), height);
  for (const point of points) Object.assign(point, { cx: x(point.x), cy: y(point.y) });
  map.replaceChildren(...points.map(drawPoint));
  const members = classesWithTopics().map((own) => [own, points.filter((point) => point.own === own)]);
  labels = labelsFor(map, new Map(members.filter(([, own]) => own.length)));
  map.append(ring);
  pointed = null;
  dimAllBut(listed.map((point) => point.row), showsHits);
}

const radiusAmong = (others) => (others.length > 500 ? 2 : 4);

export function dimAllBut(rows, areHits) {
  const wanted = new Set(rows);
  listed = points.filter((point) => wanted.has(point.row));
  for (const { row, circle } of points) {
    circle.setAttribute("opacity", wanted.has(row) ? 0.8 : 0.12);
    circle.setAttribute("r", radiusAmong(areHits && wanted.has(row) ? listed : points));
  }
  if (!listed.includes(pointed)) pointAtNothing();

  // A search may have only a few hits, so the labels go under the points and hide none.
  showsHits = areHits;
  if (showsHits) map.prepend(labels);
  else ring.before(labels);
}

function pointAtNothing() {
  pointed = null;
  ring.setAttribute("visibility", "hidden");
  byId("pointed").textContent = listed.length ? "Click a point, or use the arrow keys and Enter." : "None of these is on the map.";
}

const distance = (point, x, y) => Math.hypot(point.cx - x, point.cy - y);

function pointAtNearest(x, y, candidates) {
  if (!candidates.length) return;
  pointed = candidates.reduce((best, point) => (distance(point, x, y) < distance(best, x, y) ? point : best));
  for (const name of ["cx", "cy"]) ring.setAttribute(name, pointed[name]);
  ring.setAttribute("visibility", "visible");
  const label = labelOf(pointed.own ? idOf(pointed.own) : NO_TOPIC);
  byId("pointed").textContent = `${label}: ${isolated(shortened(data.texts[pointed.row], 120))}`;
}

const pointAtMiddle = () => pointAtNearest(map.clientWidth / 2, map.clientHeight / 2, listed);

function pointAtMouse(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
  const near = listed.filter((point) => distance(point, x, y) <= REACH);
  if (near.length) pointAtNearest(x, y, near);
  else pointAtNothing();
}

function moveByKey(event) {
  const step = stepOf(event);
  if (!step) return;
  if (!pointed) return pointAtMiddle();
  const [right, down] = step;
  const { cx, cy } = pointed;
  const length = event.shiftKey ? LONG_STEP : 0;
  const ahead = listed.filter((point) => (point.cx - cx) * right + (point.cy - cy) * down > 0);
  pointAtNearest(cx + length * right, cy + length * down, ahead);
}

export function listenToMap(open) {
  const openPointed = () => pointed && open(pointed.row);
  map.addEventListener("mousemove", pointAtMouse);
  map.addEventListener("click", pointAtMouse);
  map.addEventListener("click", openPointed);
  map.addEventListener("focus", () => pointed ?? pointAtMiddle());
  map.addEventListener("keydown", (event) => (event.key === "Enter" ? openPointed() : moveByKey(event)));
}

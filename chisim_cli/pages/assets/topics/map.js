// The map of the documents, as SVG, which a finger can scroll over.
import { data } from "../parts/data.js";
import { byId, shape, shortened } from "../parts/elements.js";
import { stepOf } from "../parts/presses.js";
import { NO_TOPIC, classAround, classesWithTopics, colourOf, idOf, labelOf } from "./edits.js";
import { scaleOf } from "./scale.js";

const WIDTH = 500;
const HEIGHT = 430;
const MARGIN = 12;
const LETTER = { width: 7, height: 12 }; // of a label, roughly
const LONG_STEP = 50; // with Shift

const map = byId("map");
const ring = shape("circle", { r: 8, fill: "none", stroke: "#000", "stroke-width": 2, visibility: "hidden" });
const x = scaleOf(data.map.map((point) => point[1]), MARGIN, WIDTH - MARGIN);
const y = scaleOf(data.map.map((point) => point[2]), MARGIN, HEIGHT - MARGIN);
const points = data.map.map(([row, ...place]) => ({ row, cx: x(place[0]), cy: y(place[1]) }));
let listed = points; // only these can be pointed at
let pointed = null;

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

function drawPoint(point) {
  const { row, cx, cy } = point;
  const byStrength = [...data.leaves[row].keys()].sort((i, j) => data.strengths[row][j] - data.strengths[row][i]);
  const kept = byStrength.map((i) => data.leaves[row][i]).filter(classAround);
  const stroke = colourOf(kept[0]);
  const fill = new Set(kept.map(classAround)).size > 1 ? "transparent" : stroke;
  point.own = classAround(kept[0]);
  point.circle = shape("circle", { class: "point", cx, cy, r: points.length > 500 ? 2.5 : 5, stroke, fill });
  return point.circle;
}

// A class has its name where there is room for it, and else its number alone. Renamed ones come first.
function labels() {
  const placed = [];
  const isRenamed = (own) => !data.topics.some((topic) => topic.name === own.name);
  for (const own of classesWithTopics().toSorted((a, b) => isRenamed(b) - isRenamed(a))) {
    const members = points.filter((point) => point.own === own);
    if (!members.length) continue;
    const [cx, cy] = [median(members.map((point) => point.cx)), median(members.map((point) => point.cy))];
    const boxOf = (text) => {
      const half = (text.length * LETTER.width) / 2;
      return { text, half, x: Math.min(Math.max(cx, half), WIDTH - half), y: cy };
    };
    const named = boxOf(shortened(labelOf(idOf(own)), 20));
    const collides = (other) => Math.abs(other.y - cy) < LETTER.height && Math.abs(other.x - named.x) < other.half + named.half;
    placed.push(placed.some(collides) ? boxOf(idOf(own)) : named);
  }
  return placed.map(({ text, x, y }) => shape("text", { x, y }, text));
}

export function drawMap() {
  map.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  map.replaceChildren(...points.map(drawPoint), ...labels(), ring);
}

export function dimAllBut(rows) {
  const wanted = new Set(rows);
  listed = points.filter((point) => wanted.has(point.row));
  for (const point of points) point.circle.setAttribute("opacity", wanted.has(point.row) ? 0.85 : 0.08);
  if (listed.includes(pointed)) return;
  pointed = null;
  ring.setAttribute("visibility", "hidden");
  byId("pointed").textContent = listed.length ? "Click a point, or use the arrow keys and Enter." : "None of these is on the map.";
}

function pointAtNearest(x, y, candidates = listed) {
  if (!candidates.length) return;
  const distance = (point) => Math.hypot(point.cx - x, point.cy - y);
  pointed = candidates.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  for (const name of ["cx", "cy"]) ring.setAttribute(name, pointed[name]);
  ring.setAttribute("visibility", "visible");
  const label = labelOf(pointed.own ? idOf(pointed.own) : NO_TOPIC);
  byId("pointed").textContent = `${label}: ${data.texts[pointed.row].slice(0, 120)}`;
}

function pointAtMouse(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
  pointAtNearest(x, y);
}

function moveByKey(event) {
  const step = stepOf(event);
  if (!step || !pointed) return;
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
  map.addEventListener("focus", () => pointed ?? pointAtNearest(WIDTH / 2, HEIGHT / 2));
  map.addEventListener("keydown", (event) => (event.key === "Enter" ? openPointed() : moveByKey(event)));
}

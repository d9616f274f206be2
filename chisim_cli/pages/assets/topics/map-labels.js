// The classes' names on the map. None covers another or leaves the map, and no word is cut.
import { isolated, shape } from "../parts/elements.js";
import { OF_THE_WHOLE, colourOf, hasOwnName, idOf } from "./edits.js";

const HEIGHT = 18;
const PADDING = 4;
const GAP = 2;
const ROOM_FOR_TWO_WORDS = 20_000; // square pixels of the map for each class
// Where a label may stand, the best first, in its own widths and heights from its class's centre.
// Right on the centre, it would hide all of a small class.
const SHIFTS = [0, -0.4, 0.4].flatMap((right) => [-0.8, 0.8, 0, -1.4, 1.4].map((down) => [right, down]));

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const collide = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 + GAP && Math.abs(a.y - b.y) < HEIGHT + GAP;

// The point in the thick of them. Their mean could lie in the gap between two clouds.
function centreOf(points) {
  const remoteness = points.map((own) => points.reduce((sum, { cx, cy }) => sum + Math.log1p(Math.abs(cx - own.cx) + Math.abs(cy - own.cy)), 0));
  return points[remoteness.indexOf(Math.min(...remoteness))];
}

// What a label may say, the longest first.
function textsOf(own, nWords) {
  const name = own.name.split(OF_THE_WHOLE).at(-1);
  const words = name.split(", ");
  const names = [hasOwnName({ ...own, name }) ? name : words.slice(0, nWords).join(", "), words[0]];
  return [...names.map((text) => `${idOf(own)}. ${isolated(text)}`), idOf(own)];
}

// Returns them as one group. `members` has each class's points. A class for which there is no room gets none.
export function labelsFor(map, members) {
  const { width: mapWidth, height: mapHeight } = map.getBoundingClientRect();
  const nWords = (mapWidth * mapHeight) / members.size > ROOM_FOR_TWO_WORDS ? 2 : 1;
  const ruler = map.appendChild(shape("text", {}));

  function placesFor(text, { cx, cy }) {
    ruler.textContent = text;
    const width = ruler.getComputedTextLength() + 2 * PADDING;
    if (width + 2 * GAP > mapWidth) return [];
    return SHIFTS.map(([right, down]) => ({
      text,
      width,
      x: clamp(cx + right * width, width / 2 + GAP, mapWidth - width / 2 - GAP),
      y: clamp(cy + down * HEIGHT, HEIGHT / 2 + GAP, mapHeight - HEIGHT / 2 - GAP),
    }));
  }

  const placed = [];
  for (const [own, points] of [...members].sort(([a], [b]) => hasOwnName(b) - hasOwnName(a))) {
    const centre = centreOf(points);
    const places = textsOf(own, nWords).flatMap((text) => placesFor(text, centre));
    const free = places.find((place) => !placed.some((other) => collide(place, other)));
    if (free) placed.push({ ...free, own });
  }
  ruler.remove();

  return shape("g", { class: "labels" }, ...placed.flatMap(({ own, text, width, x, y }) => {
    const box = { x: x - width / 2, y: y - HEIGHT / 2, width, height: HEIGHT, rx: 4, stroke: colourOf(idOf(own)) };
    return [shape("rect", box), shape("text", { x, y }, text)];
  }));
}

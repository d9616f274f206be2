// Accuracy by the number of labels, with its interval as a band.
import { number, percent } from "./elements.js";

const LEFT = 34, RIGHT = 305, TOP = 8, BOTTOM = 122;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function curveShapes(points) {
  if (points.length < 2) return [];
  const most = points.at(-1).labels;
  const x = (labels) => LEFT + (labels / most) * (RIGHT - LEFT);
  const y = (share) => BOTTOM - share * (BOTTOM - TOP);
  const along = (key) => points.map((point) => `${x(point.labels)},${y(point[key])}`);
  const label = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  return [
    ...[0, 0.25, 0.5, 0.75, 1].flatMap((share) => [
      shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) }),
      label(LEFT - 4, y(share) + 3, "end", percent(share)),
    ]),
    shape("polygon", { class: "band", points: [...along("high"), ...along("low").reverse()].join(" ") }),
    shape("polyline", { class: "line", points: along("share").join(" ") }),
    ...points.map((point) => shape("circle", { cx: x(point.labels), cy: y(point.share), r: 2.5 })),
    label(LEFT, BOTTOM + 13, "middle", "0"),
    label(RIGHT, BOTTOM + 13, "middle", number(most)),
    label((LEFT + RIGHT) / 2, BOTTOM + 20, "middle", "labels learned from"),
  ];
}

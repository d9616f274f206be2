// Accuracy by the number of labels, with its interval as a band.
import { frame } from "./parts/chart.js";
import { number, shape } from "./parts/elements.js";

export function curveShapes(points) {
  if (points.length < 2) return [];
  const most = points.at(-1).labels;
  const { x, y, shapes } = frame(150, [[0, "0"], [most, number(most)]], "labels learned from");
  const along = (key) => points.map((point) => `${x(point.labels)},${y(point[key])}`);
  return [
    ...shapes,
    shape("polygon", { class: "band", points: [...along("high"), ...along("low").reverse()].join(" ") }),
    shape("polyline", { class: "line", points: along("share").join(" ") }),
    ...points.map((point) => shape("circle", { cx: x(point.labels), cy: y(point.share), r: 2.5 })),
  ];
}

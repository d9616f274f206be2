// How often each model is right, by how sure it says it is.
import { QUARTERS, frame } from "../parts/chart.js";
import { colour, element, percent, shape } from "../parts/elements.js";

const HEIGHT = 290;
const ABOUT = "The share that is right, by confidence. Each dot is the documents in a tenth of the scale,"
  + " and is larger the more they are. Below the grey line, the model is too sure.";

export function calibrationOf({ curves }) {
  const { x, y, shapes } = frame(HEIGHT, QUARTERS.map((share) => [share, percent(share)]), "confidence");
  const chart = shape("svg", { class: "chart", viewBox: `0 0 320 ${HEIGHT}`, role: "img", "aria-label": ABOUT }, ...shapes);
  const legend = element("ul.legend");
  chart.append(shape("line", { x1: x(0), y1: y(0), x2: x(1), y2: y(1), stroke: "#aaa" }));

  curves.forEach(({ model, points }, i) => {
    const total = points.reduce((sum, [, , size]) => sum + size, 0);
    const line = points.map(([confidence, right]) => `${x(confidence)},${y(right)}`).join(" ");
    chart.append(shape("polyline", { points: line, fill: "none", stroke: colour(i) }));
    for (const [confidence, right, size] of points) {
      const r = 1.5 + 5 * Math.sqrt(size / total);
      chart.append(shape("circle", { cx: x(confidence), cy: y(right), r, fill: colour(i) }));
    }
    legend.append(element("li", model));
    legend.lastChild.style.borderColor = colour(i);
  });
  return [element("p.about", ABOUT), chart, legend];
}

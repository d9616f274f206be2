// The frame of a small chart whose vertical axis is a share.
import { percent, shape } from "../parts/elements.js";

const LEFT = 34;
const RIGHT = 305;
const TOP = 8;
const BELOW = 28; // room for the horizontal axis' words
export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

// `ticks` are pairs of a value and its text, the largest last. The chart is 320 wide.
export function frame(height, ticks, title) {
  const bottom = height - BELOW;
  const x = (value) => LEFT + (value / ticks.at(-1)[0]) * (RIGHT - LEFT);
  const y = (share) => bottom - share * (bottom - TOP);
  const words = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  const shapes = [
    ...QUARTERS.map((share) => shape("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(share), y2: y(share) })),
    ...QUARTERS.map((share) => words(LEFT - 4, y(share) + 3, "end", percent(share))),
    ...ticks.map(([value, text]) => words(x(value), bottom + 13, "middle", text)),
    words((LEFT + RIGHT) / 2, bottom + 25, "middle", title),
  ];
  return { x, y, shapes };
}

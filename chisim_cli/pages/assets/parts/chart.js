// The frame of a small chart whose vertical axis is a share.
import { percent, shape } from "../parts/elements.js";

const LEFT = 40; // room for "100%"
const MARGIN = 8; // above and to the right
const LINE = 16; // of the horizontal axis' words
export const QUARTERS = [0, 0.25, 0.5, 0.75, 1];

// `ticks` are pairs of a value and its text, and `shares` get a line each. In both the largest is last.
export function frame(height, ticks, title, { width = 320, shares = QUARTERS } = {}) {
  const right = width - MARGIN;
  const bottom = height - (title ? 2 : 1) * LINE - 4;
  const x = (value) => LEFT + (value / (ticks.at(-1)[0] || 1)) * (right - LEFT);
  const y = (share) => bottom - (share / shares.at(-1)) * (bottom - MARGIN);
  const words = (x, y, anchor, text) => shape("text", { x, y, "text-anchor": anchor }, text);
  const anchorOf = (i) => (i === 0 ? "start" : i === ticks.length - 1 ? "end" : "middle");
  const shapes = [
    ...shares.map((share) => shape("line", { class: "grid", x1: LEFT, x2: right, y1: y(share), y2: y(share) })),
    ...shares.map((share) => words(LEFT - 4, y(share) + 4, "end", percent(share))),
    ...ticks.map(([value, text], i) => words(x(value), bottom + LINE, anchorOf(i), text)),
    words((LEFT + right) / 2, bottom + 2 * LINE, "middle", title),
  ];
  return { x, y, shapes };
}

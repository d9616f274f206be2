// Users' text reaches a page only as text nodes.
export const byId = (id) => document.getElementById(id);
export const number = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

// The blocks of Hebrew, Arabic and the other scripts that run from the right, and the signs that say so.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}\p{Bidi_Control}]/u;

// For a user's text within a line, where it would otherwise swap places with a number or a name beside it.
// It does what <bdi> does, but also in a tooltip, a menu or a chart.
export const isolated = (text) => (RIGHT_TO_LEFT.test(text) ? `\u2068${text}\u2069` : text);

// `kind` is a tag with any classes, such as "p.about".
export function element(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

export function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { type: "button", onclick });
}

export function withClass(className, made) {
  made.classList.add(className);
  return made;
}

export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

// These are easy to tell apart. Later colours are only far in hue from those of the neighbouring numbers.
const COLOURS = ["#2a6fd0", "#f08424", "#1f9e57", "#c08cf2", "#d1283f", "#7a4e14", "#2cc0dc", "#c8c818", "#63289c", "#fa8fb4", "#0b5659", "#8ad470"];
export const colour = (i) => COLOURS[i] ?? `oklch(${[55, 68, 60, 74, 48][i % 5]}% 0.15 ${Math.round(i * 137.5 + 255) % 360})`;

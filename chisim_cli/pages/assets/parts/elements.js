// Users' text reaches a page only as text nodes.
export const byId = (id) => document.getElementById(id);
export const number = (n) => n.toLocaleString("en");
export const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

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

// Far apart in hue for neighbouring numbers, and all about equally vivid.
export const colour = (i) => `oklch(${[55, 68, 60, 74, 48][i % 5]}% 0.15 ${Math.round(i * 137.5 + 255) % 360})`;

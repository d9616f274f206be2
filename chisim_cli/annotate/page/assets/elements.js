// Users' text reaches the page only as text nodes.
export const byId = (id) => document.getElementById(id);
export const number = (n) => n.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;

export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

export function button(onclick, ...children) {
  return Object.assign(element("button", ...children), { onclick });
}

// The text as nodes, with those words marked wherever they stand as words.
export function marked(text, words) {
  if (!words.length) return [text];
  const unspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
  const patterns = words.map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return unspaced.test(word) ? literal : `(?<![\\p{L}\\p{N}])${literal}(?![\\p{L}\\p{N}])`;
  });
  const parts = text.split(new RegExp(`(${patterns.join("|")})`, "iu"));
  return parts.map((part, i) => (i % 2 ? element("mark", part) : part));
}

// A document in a list.
import { button, element, withClass } from "../parts/elements.js";
import { marked, matchesIn } from "../parts/search.js";

const EXCERPT = 300; // characters
const LONG_WORD = 20; // characters by which an excerpt shifts, so as not to cut a word
const PASSAGE = "Many texts repeat this passage, so the model does not read it.";

// `tags` and `about` are lists of texts and elements. The `terms` of a search are marked, and
// `dimmed` has the [start, end] of each repeated passage.
export function card({ name = "", text, dimmed = [], tags = [], about = [], terms = [], isOpen = false, onOpen }) {
  const body = Object.assign(element("p.text"), { dir: "auto", tabIndex: -1 });
  const heading = element("b", element("bdi", ...marked(name, matchesIn(name, terms))));
  const made = element("article", heading, ...tags, element("p.about", ...about), body);
  if (isOpen || text.length <= EXCERPT) {
    body.append(...shown(text, dimmed, terms));
    return made;
  }

  function readAll({ target }) {
    body.replaceChildren(...shown(text, dimmed, terms));
    body.classList.remove("excerpt");
    body.focus({ preventScroll: true });
    target.remove();
    onOpen?.();
  }

  withClass("excerpt", body).append(...excerpt(text, dimmed, terms));
  made.append(withClass("link", withClass("open", button(readAll, "Read all"))));
  return made;
}

// The text, with its passages dimmed and the `terms` marked.
export const shown = (text, dimmed, terms) => part(text, dimmed, matchesIn(text, terms), 0, text.length);

function part(text, dimmed, matches, start, end) {
  const edges = [start, ...dimmed.flat().map((edge) => Math.max(start, Math.min(edge, end))), end];
  return edges.slice(1).flatMap((edge, i) => {
    if (edge === edges[i]) return [];
    const parts = marked(text, matches, edges[i], edge);
    return i % 2 ? Object.assign(element("span.dimmed", ...parts), { title: PASSAGE }) : parts;
  });
}

// Around the first match, or else around the end of an opening passage.
function excerpt(text, dimmed, terms) {
  const ownStart = dimmed[0]?.[0] === 0 ? dimmed[0][1] : 0;
  const matches = matchesIn(text, terms);
  const hit = matches[0]?.[0] ?? ownStart;
  const nextSpace = (at) => at + text.slice(at, at + LONG_WORD).search(/\s|$/);
  const start = hit > EXCERPT / 3 ? nextSpace(Math.min(hit - EXCERPT / 3, text.length - EXCERPT)) : 0;
  const end = nextSpace(Math.min(start + EXCERPT, text.length));
  return [start ? "…" : "", ...part(text, dimmed, matches, start, end), end < text.length ? "…" : ""];
}

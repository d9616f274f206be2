// A document in a list.
import { button, element, withClass } from "../parts/elements.js";
import { marked, nextMatch } from "../parts/search.js";

const EXCERPT = 300; // characters

// `tags` and `about` are lists of texts and elements. The `terms` of a search are marked.
export function card({ name = "", text, tags = [], about = [], terms = [], isOpen = false, onOpen }) {
  const body = Object.assign(element("p.text"), { dir: "auto", tabIndex: -1 });
  const heading = element("b", ...marked(name, terms));
  const made = element("article", heading, ...tags, element("p.about", ...about), body);
  if (isOpen || text.length <= EXCERPT) {
    body.append(...marked(text, terms));
    return made;
  }

  function readAll({ target }) {
    body.replaceChildren(...marked(text, terms));
    body.classList.remove("excerpt");
    body.focus({ preventScroll: true });
    target.remove();
    onOpen?.();
  }

  withClass("excerpt", body).append(...excerpt(text, terms));
  made.append(withClass("open", button(readAll, "Read all")));
  return made;
}

// Around the first match.
function excerpt(text, terms) {
  const [hit = 0] = terms.map((term) => nextMatch(text, term)).find(Boolean) ?? [];
  const start = Math.max(0, Math.min(hit - EXCERPT / 3, text.length - EXCERPT));
  const end = start + EXCERPT;
  return [start ? "…" : "", ...marked(text, terms, start, end), end < text.length ? "…" : ""];
}

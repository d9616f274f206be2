// The list of the classes, each of which opens into its parts.
import { button, byId, element, number, withClass } from "../parts/elements.js";
import { NO_TOPIC, classesWithTopics, colourOf, idOf, labelOf, membership, pathsOf } from "./edits.js";
import { countOf, meets, partsOf } from "./found.js";

function item(id, choose) {
  const paths = pathsOf(id);
  const parts = paths.length > 1 ? paths : partsOf(id).map(({ path }) => path);
  const size = countOf(membership(id));
  const name = element("span", id === NO_TOPIC ? "In no topic" : labelOf(id));
  const about = element("small", `${parts.length ? `${parts.length} parts · ` : ""}${number(size)}`);
  const own = withClass("group", button(() => choose(id), name, about));
  own.dataset.path = id;
  own.style.borderColor = colourOf(paths[0]);
  return element("li", own, element("ul", ...parts.map((part) => item(part, choose))));
}

export function drawTree(choose) {
  const ids = classesWithTopics().map(idOf);
  if (countOf(membership(NO_TOPIC))) ids.push(NO_TOPIC);
  byId("groups").replaceChildren(...ids.map((id) => item(id, choose)));
}

export function markChosen(ids) {
  for (const own of byId("groups").querySelectorAll(".group")) {
    const paths = pathsOf(own.dataset.path);
    const isOpen = ids.length === 1 && pathsOf(ids[0]).every((path) => meets([path], paths));
    own.setAttribute("aria-pressed", ids.includes(own.dataset.path));
    own.nextSibling.hidden = !isOpen;
    if (own.nextSibling.children.length) own.setAttribute("aria-expanded", isOpen);
  }
}

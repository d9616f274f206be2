// The list of the classes, each of which opens into its parts, and a summary of them.
import { button, byId, counted, element, number, withClass } from "../parts/elements.js";
import { NO_TOPIC, classesAround, classesWithTopics, idOf, membership, pathsOf, topicName } from "./edits.js";
import { countOf, meets, partsOf } from "./found.js";

const FEW = 5; // topics that a narrow screen shows until it is asked for all

function item(id, choose) {
  const paths = pathsOf(id);
  const parts = paths.length > 1 ? paths : partsOf(id).map(({ path }) => path);
  const size = element("small", number(countOf(membership(id))));
  const own = withClass("group", button(() => choose(id), topicName(id), size));
  own.dataset.path = id;
  return element("li", own, element("ul", ...parts.map((part) => item(part, choose))));
}

export function drawTree(choose) {
  const ids = classesWithTopics().map(idOf);
  const inSeveral = countOf((leaves) => classesAround(leaves).length > 1);
  const inNone = countOf(membership(NO_TOPIC));
  const sizes = element("b", `${counted(countOf(() => true), "document")} in ${counted(ids.length, "topic")}.`);
  byId("summary").replaceChildren(sizes, ` In more than one: ${number(inSeveral)}. In none: ${number(inNone)}.`);
  if (inNone) ids.push(NO_TOPIC);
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

  const items = [...byId("groups").children];
  const isShown = (own, i) => (ids.length ? own.querySelector("[aria-pressed=true]") : i < FEW);
  items.forEach((own, i) => own.classList.toggle("folded", items.length > FEW + 1 && !isShown(own, i)));
  byId("unfold").hidden = items.length <= FEW + 1;
  unfold(false);
}

function unfold(showsAll) {
  byId("unfold").ariaExpanded = showsAll;
  byId("unfold").textContent = showsAll ? "Show fewer topics" : `Show all ${classesWithTopics().length} topics`;
  byId("unfold").onclick = () => unfold(!showsAll);
}

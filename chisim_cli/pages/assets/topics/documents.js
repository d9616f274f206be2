// The documents of the chosen topics that the search finds.
import { card } from "../parts/card.js";
import { data } from "../parts/data.js";
import { button, byId, counted, element, isolated, number, withClass } from "../parts/elements.js";
import { paged } from "../parts/paging.js";
import { QUOTATION_MARKS, hasTerm, marked, matchesIn, termsOf } from "../parts/search.js";
import { NO_TOPIC, classesAround, idOf, labelOf, membership, pathsOf, topicName } from "./edits.js";
import { groupOf, meets, topicAt } from "./found.js";

const STRENGTH = "A bold number is the strength in that topic, from 0 to 1.";

const cellsOf = (row) => data.cells.slice(row * data.columns.length, (row + 1) * data.columns.length);
const topicsOf = (id = NO_TOPIC) => (id === NO_TOPIC ? [] : pathsOf(id).map((path) => topicAt.get(path)));

// The first topic's documents are in its own order. Merged topics take turns, by their sizes.
function rowsInTopics(ids) {
  const tests = ids.map(membership);
  const topics = topicsOf(ids[0]);
  const places = topics.flatMap(({ ranked }) => ranked.map((row, i) => [i / ranked.length, row]));
  const rows = topics.length ? new Set(places.sort((a, b) => a[0] - b[0]).map(([, row]) => row)) : data.texts.keys();
  return [...rows].filter((row) => tests.every((isIn) => isIn(data.leaves[row])));
}

// Those whose text has all the terms, and apart from them those that need their other columns.
export function search({ topics, query }) {
  const found = { terms: termsOf(query), inText: [], elsewhere: [] };
  for (const row of rowsInTopics(topics)) {
    const missing = found.terms.filter((term) => !hasTerm(data.texts[row], term));
    const isInCells = (term) => [data.names[row], ...cellsOf(row)].some((cell) => hasTerm(cell, term));
    if (!missing.length) found.inText.push(row);
    else if (missing.every(isInCells)) found.elsewhere.push(row);
  }
  return found;
}

function summary({ topics, query, document }, { terms, inText, elsewhere }) {
  if (document !== null) return "1 document from the map";
  const parts = [counted(inText.length || elsewhere.length, "document")];
  if (terms.length) parts.push(`with ${query.search(QUOTATION_MARKS) >= 0 ? isolated(query) : `“${isolated(query)}”`}`);
  if (topics.length) parts.push(`in ${topics.map(labelOf).join(" and ")}`);
  if (elsewhere.length) parts.push(inText.length ? `(and ${number(elsewhere.length)} more by other columns)` : "(found by other columns)");
  return parts.join(" ");
}

function orderOf(id) {
  const paths = topicsOf(id).map(({ path }) => path);
  if (!paths.length) return STRENGTH;
  const areGroups = paths.every((path) => path === groupOf(path));
  return `${areGroups ? "Typical documents come first, and then the strongest." : "The most typical documents come first."} ${STRENGTH}`;
}

// Each of the document's classes, and its narrowest topics within that. Only a group has a strength.
function tagsOf(row, go) {
  const leaves = data.leaves[row];
  const tag = (id, ...content) => withClass("tag", button(() => go({ topics: [id] }), ...content));
  return classesAround(leaves).flatMap((own) => {
    const strengths = data.strengths[row].filter((_, i) => own.paths.includes(groupOf(leaves[i])));
    const strength = strengths.length ? element("b", ` ${Math.max(...strengths).toFixed(2)}`) : "";
    const parts = leaves.filter((leaf) => meets([leaf], own.paths) && !own.paths.includes(leaf));
    return [tag(idOf(own), topicName(idOf(own)), strength), ...parts.map((leaf) => tag(leaf, labelOf(leaf)))];
  });
}

// `opened` holds the rows that are read in full, and gains those that the reader opens.
export function drawDocuments(view, found, { shown, opened, go }) {
  const { terms, inText, elsewhere } = found;
  const topics = view.topics.length === 1 ? topicsOf(view.topics[0]) : [];

  function cardOf(row) {
    const tags = tagsOf(row, go);
    if (!tags.length) tags.push(element("small", " in no topic"));
    if (topics.some(({ typical }) => typical.includes(row))) tags.push(element("small", " typical"));
    const column = (cell, i) => [" · ", `${isolated(data.columns[i])}: `, element("bdi", ...marked(cell, matchesIn(cell, terms)))];
    const about = cellsOf(row).flatMap((cell, i) => (cell ? column(cell, i) : []));
    const isOpen = opened.has(row) || row === view.document;
    const own = { name: data.names[row], text: data.texts[row], dimmed: data.dimmed[row], about: about.slice(1) };
    const made = card({ ...own, tags, terms, isOpen, onOpen: () => opened.add(row) });
    const beginsOthers = row === elsewhere[0] && view.document === null;
    return beginsOthers ? element("div", element("h2", "Found only with their other columns"), made) : made;
  }

  const words = topics.flatMap((topic) => topic.words);
  const rows = view.document === null ? [...inText, ...elsewhere] : [view.document];
  byId("count").textContent = summary(view, found);
  byId("words").textContent = words.length ? `Telling words: ${isolated(words.join(", "))}` : "";
  byId("order").textContent = orderOf(view.document === null ? view.topics[0] : NO_TOPIC);
  byId("more").replaceChildren(paged(byId("documents"), rows, cardOf, shown));
}

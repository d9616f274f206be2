// The documents of the chosen topics that the search finds.
import { card } from "../parts/card.js";
import { data } from "../parts/data.js";
import { button, byId, counted, element, number, withClass } from "../parts/elements.js";
import { paged } from "../parts/paging.js";
import { hasTerm, marked, matchesIn, termsOf } from "../parts/search.js";
import { NO_TOPIC, classAround, colourOf, labelOf, membership, pathsOf } from "./edits.js";
import { meets, topicAt } from "./found.js";

const cellsOf = (row) => data.cells.slice(row * data.columns.length, (row + 1) * data.columns.length);
const topicsOf = (id = NO_TOPIC) => (id === NO_TOPIC ? [] : pathsOf(id).map((path) => topicAt.get(path)));

// The first topic's typical documents, and then its strongest.
function rowsInTopics(ids) {
  const tests = ids.map(membership);
  const rows = [...data.texts.keys()].filter((row) => tests.every((isIn) => isIn(data.leaves[row])));
  const topics = topicsOf(ids[0]);
  if (!topics.length) return rows;
  const typical = topics.flatMap((topic) => topic.typical);
  const paths = pathsOf(ids[0]);
  const strength = (row) => Math.max(...data.strengths[row].filter((_, i) => meets([data.leaves[row][i]], paths)));
  const rank = (row) => (typical.includes(row) ? typical.indexOf(row) : typical.length + 1 - strength(row));
  return rows.map((row) => [rank(row), row]).sort((a, b) => a[0] - b[0]).map(([, row]) => row);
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
  const parts = [counted(inText.length, "document")];
  if (terms.length) parts.push(`with ${query.includes('"') ? query : `“${query}”`}`);
  if (topics.length) parts.push(`in ${topics.map(labelOf).join(" and ")}`);
  if (elsewhere.length) parts.push(`(and ${number(elsewhere.length)} more by their other columns)`);
  return parts.join(" ");
}

function tagsOf(row, go) {
  return data.leaves[row].flatMap((path, i) => {
    if (!classAround(path)) return [];
    const tag = withClass("tag", button(() => go({ topics: [path] }), `topic ${path}: ${data.strengths[row][i].toFixed(2)}`));
    tag.style.borderColor = colourOf(path);
    return Object.assign(tag, { title: labelOf(path) });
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
    const about = cellsOf(row).flatMap((cell, i) => (cell ? [" · ", `${data.columns[i]}: `, ...marked(cell, matchesIn(cell, terms))] : []));
    const isOpen = opened.has(row) || row === view.document;
    const own = { name: data.names[row], text: data.texts[row], dimmed: data.dimmed[row], about: about.slice(1) };
    const made = card({ ...own, tags, terms, isOpen, onOpen: () => opened.add(row) });
    const beginsOthers = row === elsewhere[0] && view.document === null;
    return beginsOthers ? element("div", element("h2", "Found only with their other columns"), made) : made;
  }

  const words = topics.flatMap((topic) => topic.words);
  const rows = view.document === null ? [...inText, ...elsewhere] : [view.document];
  byId("count").textContent = summary(view, found);
  byId("words").textContent = words.length ? `Telling words: ${words.join(", ")}` : "";
  byId("more").replaceChildren(paged(byId("documents"), rows, cardOf, shown));
}

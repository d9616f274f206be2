// The topics and the list of documents. What is shown is in the address, so Back restores it.
const PAGE = 30, EXCERPT = 300, NO_TOPIC = "none";
const topicAt = new Map(data.topics.map((topic) => [topic.path, topic]));
const childrenOf = (path) => data.topics.filter((topic) => topic.path.split(".").slice(0, -1).join(".") === path);
const groups = childrenOf("");
const isWithin = (path, other) => `${path}.`.startsWith(`${other}.`);
const label = (path) => (path === NO_TOPIC ? "no topic" : `${path}. ${topicAt.get(path).name}`);
const strongestLeaf = (row) => data.leaves[row][data.strengths[row].indexOf(Math.max(...data.strengths[row]))];
const cellsOf = (row) => data.cells.slice(row * data.columns.length, (row + 1) * data.columns.length);
let view, results, shown;

function colour(path) {
  const group = parseInt(path) - 1;
  return `hsl(${Math.round(group * 137.5 + 210) % 360}, 65%, ${[42, 58, 32][group % 3]}%)`;
}

function button(className, content, onclick) {
  return Object.assign(element("button", className, ...[content].flat()), { onclick });
}

function viewInAddress() {
  const given = new URLSearchParams(location.hash.slice(1)), row = parseInt(given.get("document"));
  return {
    topics: given.getAll("topic").filter((path) => path === NO_TOPIC || topicAt.has(path)),
    query: given.get("search") ?? "",
    document: row in data.texts ? row : null,
  };
}

// A document stands alone, but a topic keeps the search, and a search the topic.
function go({ topics = view.topics, query = view.query, document: row = null }, { isTyped = false } = {}) {
  const parts = row === null ? topics.map((path) => ["topic", path]) : [["document", row]];
  if (query && row === null) parts.push(["search", query]);
  const goesOnTyping = isTyped && history.state?.isTyped && (query.startsWith(view.query) || (query && view.query.startsWith(query)));
  history[goesOnTyping ? "replaceState" : "pushState"]({ isTyped }, "", `#${new URLSearchParams(parts)}`);
  show();
  if (row !== null) byId("count").focus({ preventScroll: true });
  // On a phone the list is further down. A topic that has parts stays in view, to choose among them.
  const opensParts = topics.length === 1 && row === null && childrenOf(topics[0]).length;
  const top = byId("reader").getBoundingClientRect().top;
  if (!isTyped && !opensParts && (top < 0 || top > innerHeight / 2)) byId("reader").scrollIntoView();
}

function rowsInTopics(paths) {
  const isIn = (row, path) => (path === NO_TOPIC ? !data.leaves[row].length : data.leaves[row].some((leaf) => isWithin(leaf, path)));
  const rows = [...data.texts.keys()].filter((row) => paths.every((path) => isIn(row, path)));
  const first = topicAt.get(paths[0]);
  if (!first) return rows;
  const strength = (row) => data.strengths[row][data.leaves[row].findIndex((leaf) => isWithin(leaf, first.path))];
  const rank = (row) => (first.typical.includes(row) ? first.typical.indexOf(row) - 9 : -strength(row));
  return rows.map((row) => [rank(row), row]).sort((a, b) => a[0] - b[0]).map(([, row]) => row);
}

// Those whose text has all the terms, and apart from them those that need their other columns.
function search() {
  const terms = termsOf(view.query), inText = [], elsewhere = [];
  for (const row of view.document === null ? rowsInTopics(view.topics) : [view.document]) {
    const missing = terms.filter((term) => !nextMatch(data.texts[row], term));
    if (!missing.length) inText.push(row);
    else if (missing.every((term) => [data.names[row], ...cellsOf(row)].some((cell) => nextMatch(cell, term)))) elsewhere.push(row);
  }
  return { terms, inText, elsewhere };
}

function textOf(row) {
  const text = data.texts[row], { terms } = results, paragraph = Object.assign(element("p", "text"), { dir: "auto" });
  const showAll = () => paragraph.replaceChildren(...marked(text, terms));
  if (view.document !== null || text.length <= EXCERPT) {
    showAll();
    return [paragraph];
  }
  const [hit = 0] = terms.map((term) => nextMatch(text, term)).find(Boolean) ?? [];
  const start = Math.max(0, Math.min(hit - EXCERPT / 3, text.length - EXCERPT)), end = start + EXCERPT;
  paragraph.append(start ? "…" : "", ...marked(text, terms, start, end), end < text.length ? "…" : "");
  paragraph.style.whiteSpace = "normal";
  return [paragraph, button("open", "Read all", ({ target }) => { showAll(); paragraph.style.whiteSpace = ""; target.remove(); })];
}

function card(row) {
  const tags = data.leaves[row].map((path, i) => {
    const tag = button("tag", `topic ${path}: ${data.strengths[row][i].toFixed(2)}`, () => go({ topics: [path] }));
    tag.style.borderColor = colour(path);
    return Object.assign(tag, { title: label(path) });
  });
  const isTypical = view.topics.length === 1 && topicAt.get(view.topics[0])?.typical.includes(row);
  const remark = isTypical ? " typical" : tags.length ? "" : " in no topic";
  const about = cellsOf(row).flatMap((cell, i) => (cell ? [" · ", `${data.columns[i]}: `, ...marked(cell, results.terms)] : []));
  return element("article", "", element("b", "", ...marked(data.names[row], results.terms)), ...tags,
    element("small", "", remark), ...textOf(row), element("p", "about", ...about.slice(1)));
}

function drawList() {
  const { inText, elsewhere } = results, others = elsewhere.slice(0, Math.max(0, shown - inText.length));
  const heading = others.length ? [element("h2", "", "Found only with their other columns")] : [];
  byId("documents").replaceChildren(...inText.slice(0, shown).map(card), ...heading, ...others.map(card));
  byId("more").hidden = inText.length + elsewhere.length <= shown;
}

function summary() {
  const { inText, elsewhere, terms } = results, parts = [`${number(inText.length)} document${inText.length === 1 ? "" : "s"}`];
  if (view.document !== null) parts.push("from the map");
  if (terms.length) parts.push(`with ${view.query.includes('"') ? view.query : `“${view.query}”`}`);
  if (view.topics.length) parts.push(`in ${view.topics.map(label).join(" and ")}`);
  if (elsewhere.length) parts.push(`(and ${number(elsewhere.length)} more by their other columns)`);
  return parts.join(" ");
}

function topicItem(path, name, size) {
  const parts = childrenOf(path), more = parts.length ? `${parts.length} parts · ` : "";
  const choose = () => go({ topics: String(view.topics) === path ? [] : [path] });
  const own = button("group", [element("span", "", name), element("small", "", more + number(size))], choose);
  own.dataset.path = path;
  own.style.borderColor = colour(path);
  return element("li", "", own, element("ul", "", ...parts.map((part) => topicItem(part.path, label(part.path), part.size))));
}

function markTopics() {
  for (const own of document.querySelectorAll(".group")) {
    const { path } = own.dataset, isOpen = view.topics.length === 1 && isWithin(view.topics[0], path);
    own.ariaPressed = view.topics.includes(path);
    own.nextSibling.hidden = !isOpen;
    if (own.nextSibling.children.length) own.ariaExpanded = isOpen;
  }
}

function show() {
  view = viewInAddress();
  results = search();
  shown = PAGE;
  const words = view.topics.length === 1 && topicAt.get(view.topics[0])?.words;
  byId("search").value = view.query;
  byId("count").textContent = summary();
  byId("words").textContent = words ? `Telling words: ${words.join(", ")}` : "";
  byId("all").hidden = !view.topics.length && !view.query && view.document === null;
  byId("reader").scrollTop = 0;
  drawList();
  markTopics();
  dimMap(results.inText);
  drawShares(view.topics);
}

byId("notes").textContent = data.notes;
byId("groups").append(...groups.map(({ path, size }) => topicItem(path, label(path), size)));
if (data.alone) byId("groups").append(topicItem(NO_TOPIC, "In no topic", data.alone));
let typing;
byId("search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => go({ query: byId("search").value }, { isTyped: true }), 200);
};
byId("all").onclick = () => go({ topics: [], query: "" });
byId("more").onclick = () => { shown += PAGE; drawList(); };
addEventListener("popstate", show);
const dimMap = drawMap();
drawOverlap();
setUpEditor();
show();

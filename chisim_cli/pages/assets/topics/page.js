// Shows what the address names, and changes the address as the reader chooses.
import { data } from "../parts/data.js";
import { byId } from "../parts/elements.js";
import { PAGE } from "../parts/paging.js";
import { followEdit, record, replaceGoneTopics, storePlace, storedPlace, viewInAddress } from "./address.js";
import { drawDocuments, search } from "./documents.js";
import { drawEditor, openEditor } from "./editor.js";
import { onEditInAnotherTab } from "./edits.js";
import { dimAllBut, drawMap, listenToMap } from "./map.js";
import { drawOverlap } from "./overlap.js";
import { drawShares } from "./shares.js";
import { drawTree, markChosen } from "./tree.js";

const PAUSE_MS = 200; // in typing or scrolling
let opened = new Set(); // the rows that are read in full
let scrolling;

function afterPause(act) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(act, PAUSE_MS);
  };
}

function keepPlace() {
  clearTimeout(scrolling);
  const shown = Math.max(PAGE, byId("documents").children.length);
  storePlace({ shown, opened: [...opened], inList: byId("reader").scrollTop, inPage: scrollY });
}

function keepPlaceSoon() {
  clearTimeout(scrolling);
  scrolling = setTimeout(keepPlace, PAUSE_MS);
}

function show() {
  replaceGoneTopics();
  const view = viewInAddress();
  const found = search(view);
  const place = storedPlace();
  clearTimeout(scrolling);
  opened = new Set(place?.opened);
  byId("search").value = view.query;
  byId("all").hidden = !view.topics.length && !view.query && view.document === null;
  drawDocuments(view, found, { shown: place?.shown, opened, go });
  markChosen(view.topics);
  dimAllBut([...found.inText, ...found.elsewhere], found.terms.length > 0);
  drawShares(view.topics);
  byId("reader").scrollTop = place?.inList ?? 0;
  if (place) scrollTo(0, place.inPage);
}

function toDocuments() {
  byId("count").focus({ preventScroll: true });
  const { top } = byId("reader").getBoundingClientRect();
  if (top < 0 || top > 0.75 * innerHeight) byId("reader").scrollIntoView();
}

// A topic keeps the search, and a search the topic. `from` is "search" or "tree", which keep the focus.
function go(changes, from) {
  keepPlace();
  record({ ...viewInAddress(), document: null, ...changes }, from === "search");
  show();
  if (!from) toDocuments();
  if (from === "tree") document.activeElement.scrollIntoView({ block: "nearest" }); // the list may have folded
}

function drawClasses() {
  drawTree((id) => go({ topics: String(viewInAddress().topics) === id ? [] : [id] }, "tree"));
  drawMap();
  drawOverlap(go);
  show();
}

function showEdit() {
  followEdit();
  drawClasses();
}

function editTopics() {
  openEditor(afterPause(showEdit));
  // Closing a dialog goes back to the address from before the edits.
  addEventListener("popstate", showEdit, { once: true });
}

function jumpTo(part) {
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}

function fitCharts() {
  drawMap();
  drawShares(viewInAddress().topics);
}

byId("shares-title").hidden = document.querySelector("[data-to=shares-title]").hidden = !data.shares;
byId("notes").textContent = data.notes;
byId("search").oninput = afterPause(() => go({ query: byId("search").value }, "search"));
byId("all").onclick = () => go({ topics: [], query: "" });
byId("edit").onclick = editTopics;
for (const own of byId("jumps").children) own.onclick = () => jumpTo(byId(own.dataset.to));
byId("reader").addEventListener("click", keepPlaceSoon);
addEventListener("scroll", keepPlaceSoon, { capture: true });
addEventListener("popstate", show);
listenToMap((row) => go({ document: row }));
onEditInAnotherTab(() => {
  drawEditor();
  showEdit();
});
drawClasses();
new ResizeObserver(fitCharts).observe(byId("map"));

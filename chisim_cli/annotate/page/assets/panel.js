// The side panel: the accuracy, the search, the classes, and lists of documents.
import { editClass } from "./class-editor.js";
import { curveShapes } from "./curve.js";
import { card } from "./parts/card.js";
import { button, byId, counted, element, number, percent } from "./parts/elements.js";
import { say } from "./parts/message.js";
import { PAGE, paged } from "./parts/paging.js";
import { termsOf } from "./parts/search.js";
import { toText } from "./question.js";
import { ask, change, complain, listen, now, open, tell } from "./session.js";
import { revisit, skippedDocuments } from "./skipped.js";

let foundRows = [];
let foundCard; // which shows the hits of the search
const opener = (row, text) => button(() => open(row).then(toText), text);

function documentCard({ row, name, labels, fitsNone, isSkipped, excerpt, remark }, hits = {}) {
  const answer = labels.join(", ") || (fitsNone && "none applies") || (isSkipped && "skipped");
  const about = [answer, remark.is_unsure && "unsure", remark.note].filter(Boolean).join(" · ");
  const made = card({ text: excerpt, tags: [opener(row, `Document ${name}`)], about: [about], ...hits });
  made.setAttribute("aria-current", row === now.question?.row);
  return made;
}

function strayCard({ row, labels, excerpt }) {
  const tags = row === null ? [] : [opener(row, "Open the new text that is nearly the same")];
  return card({ text: excerpt, tags, about: [labels.join(", ") || "none applies"] });
}

function conflictCard({ row, name, labels, fitsNone, ofFile, excerpt }) {
  const decision = (takes_the_files, text) => button(() => change("decide", { row, takes_the_files }, now.question?.row), text);
  const present = labels.join(", ") || (fitsNone ? "none applies" : "no label");
  const tags = [decision(false, `Keep “${present}”`), decision(true, `Take the file's “${ofFile.join(", ") || "none applies"}”`)];
  return card({ text: excerpt, tags: [opener(row, `Document ${name}`), ...tags], about: [] });
}

function classCard(own) {
  const examples = own.examples.map(({ excerpt }) => element("li", element("q", excerpt)));
  const edit = button(() => editClass(own), `${own.name} (${number(own.documents)})`);
  return element("article", edit, element("p", own.description), element("ul.about", ...examples));
}

// It shows as many as it did before, so the reader keeps their place.
function showList(id, documents, cardOf = (own) => documentCard(own)) {
  const list = element("div");
  const shown = Math.max(PAGE, byId(id).querySelectorAll("article").length);
  byId(id).replaceChildren(list, paged(list, documents, cardOf, shown));
}

function showSkipped() {
  if (byId("skipped-part").open) skippedDocuments().then((found) => showList("skipped", found), complain);
}

function showFound(found, note, terms = []) {
  const texts = new Map(found.map(({ row, text }) => [row, text]));
  foundCard = (own) => documentCard(own, { text: texts.get(own.row), terms });
  foundRows = found.map(({ row }) => row);
  byId("found").replaceChildren();
  byId("found").scrollTop = 0;
  showList("found", found, foundCard);
  byId("found-note").textContent = note;
}

async function search() {
  const query = byId("query").value;
  const { found, count } = await ask(`search?words=${encodeURIComponent(query)}`);
  const rest = count > found.length ? ` The first ${number(found.length)} are listed.` : "";
  showFound(found, count ? `Found ${counted(count, "document")}.${rest}` : "No document has all those words.", termsOf(query));
  byId("found").querySelector("article button")?.focus();
}

// What was found stays in its order, so that one can work through it. Only its answers change.
async function updateFound() {
  const rows = foundRows;
  if (!rows.length) return;
  const { found } = await ask(`entries?${new URLSearchParams(rows.map((row) => ["row", row]))}`);
  if (rows === foundRows) showList("found", found, foundCard);
}

listen("status", () => {
  const { status } = now;
  const latest = status.curve.at(-1);
  const skipped = status.skippedChecks ? ` The interval allows for ${number(status.skippedChecks)} more without an answer.` : "";
  const added = status.newSinceDraw ? ` It says nothing of the ${counted(status.newSinceDraw, "document")} added since, which the next draws make up for.` : "";
  const copies = status.rows > status.texts ? ` Of the ${number(status.rows)} rows, copies count once, and empty ones not at all.` : "";
  const counts = `${number(status.training + status.checks)} of ${number(status.texts)} labelled, ${number(status.skipped)} skipped.${copies}`;
  const figures = latest && [`${percent(latest.share)} `, element("small", `(${percent(latest.low)} to ${percent(latest.high)})`)];
  byId("accuracy").replaceChildren(...(figures ?? ["is not known yet"]));
  byId("basis").textContent = latest
    ? `With its 95% interval, on ${counted(status.checks, "document")} drawn at random, each answered by a model that did not learn from it.${skipped}${added}`
    : `${status.checkEvery > 1 ? `One document in ${status.checkEvery}` : "Every document"} is drawn at random, to measure it.`;
  byId("curve").replaceChildren(...curveShapes(status.curve));
  byId("counts").textContent = status.isBusy ? `${counts} Learning…` : counts;
  byId("undo").disabled = status.lastStep === null;
  const problem = status.problems.length ? `Your answers are saved, but: ${status.problems.join("; ")}` : "";
  if (problem !== byId("problem").textContent) say(byId("problem"), problem, true);
});

listen("state", () => {
  const { recent, strays, classes, skipped, conflicts } = now.status;
  showList("recent", recent);
  updateFound().catch(complain);
  byId("conflicts-part").hidden = !conflicts.length;
  byId("conflicts").replaceChildren(...conflicts.map(conflictCard));
  byId("strays-part").hidden = !strays.length;
  byId("strays").replaceChildren(...strays.map(strayCard));
  byId("classes").replaceChildren(...classes.map(classCard));
  byId("skipped-part").hidden = !skipped;
  byId("skipped-count").textContent = number(skipped);
  showSkipped();
});

byId("query").onkeydown = (event) => {
  if (event.key === "Enter") search().catch(complain);
  if (event.key === "Escape") toText();
};
byId("query").oninput = () => byId("query").value || showFound([], "");
byId("write").onclick = () => {
  tell("Writing…");
  scrollTo(0, 0); // on a phone, the message is up there
  ask("model", {}).then(({ written }) => tell(`Wrote ${written.join(" and ")}`), complain);
};
byId("skipped-part").ontoggle = showSkipped;
byId("revisit-now").onclick = () => revisit().then(toText);
byId("add").onclick = () => editClass(null);

// The server has all the state. The page shows it, and moves on only when a change is saved.
import { curveShapes } from "./curve.js";
import { button, byId, element, marked, number, percent } from "./elements.js";

const MOST_CHOICES = 50;
const POLL_MS = 400;

let status = null;
let question = null;
let revision = 0; // of the state in which the question was shown
let ticked = new Set(); // where a document has several labels
let isSaving = false;
let poll = null;
let edited = null; // the name of the class in the editor

// Talking to the server

async function ask(path, body) {
  const options = body && { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, options).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("chisim label is not answering here, so this was not saved. Run the same command again, and use its new address.");
  }
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 409) show(await ask("state"));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function change(path, body) {
  if (isSaving) return; // or a second key would answer a document that nobody has seen
  isSaving = true;
  try {
    const state = await ask(path, { revision, ...body });
    say("");
    show(state);
  } catch (error) {
    complain(error);
  }
  isSaving = false;
}

const answer = (labels) => question && change("answer", { row: question.row, labels });
const undo = () => status.canUndo && change("undo", {});
const confirm = () => ticked.size && answer([...ticked]);
const open = (row) => ask(`state?row=${row}`).then(show).then(() => byId("text").focus()).catch(complain);
const complain = (error) => say(error.message, "problem");

function say(text, className = "") {
  Object.assign(byId("message"), { textContent: text, className, hidden: !text });
}

// Showing

function show(state) {
  question = state.question;
  revision = state.status.revision;
  ticked = new Set(question?.labels);
  showStatus(state.status);
  showLists();
  showQuestion();
  leaveTyping();
}

function showQuestion() {
  byId("name").textContent = question ? `Document ${question.name}` : "No document is left to label";
  byId("check").hidden = !question?.isCheck;
  byId("answering").hidden = !question;
  const columns = question?.columns ?? [];
  byId("columns").replaceChildren(...columns.flatMap(([name, cell]) => [element("dt", name), element("dd", cell)]));
  byId("text").replaceChildren(...(question ? marked(question.text, question.words) : []));
  byId("text").scrollTop = 0;
}

// The classes that have what is typed, the likeliest first; and then what is typed, if it is new.
function choices() {
  const typed = byId("typed").value.trim();
  const fold = (text) => text.toLowerCase().replace(/[\s_-]+/g, " ");
  const rank = new Map(question.likeliest.map((name, i) => [name, i]));
  const position = ({ name }) => (fold(name) === fold(typed) ? -1 : (rank.get(name) ?? rank.size));
  const known = new Set(status.classes.map(({ name }) => name));
  const added = [...ticked].filter((name) => !known.has(name)).map((name) => ({ name }));
  const found = [...added, ...status.classes]
    .filter(({ name }) => fold(typed).split(" ").every((part) => fold(name).includes(part)))
    .sort((a, b) => position(a) - position(b))
    .slice(0, MOST_CHOICES);
  const isNew = typed && !found.some(({ name }) => fold(name) === fold(typed));
  return isNew ? [...found, { name: typed, description: "Add this as a new class" }] : found;
}

function showChoices() {
  if (!question) return;
  const hasKeys = !byId("typed").value;
  const buttons = choices().map(({ name, description }, i) => {
    const key = hasKeys && i < 10 ? element("kbd", `${(i + 1) % 10}`) : "";
    const made = button(() => choose(name), key, element("bdi", name), element("small", description ?? ""));
    made.setAttribute("aria-pressed", ticked.has(name));
    return made;
  });
  byId("choices").replaceChildren(...buttons);
  byId("choices").scrollTop = 0;
  byId("confirm").disabled = !ticked.size;
}

function choose(name) {
  if (!status.multilabel) return answer([name]);
  if (!ticked.delete(name)) ticked.add(name);
  leaveTyping();
}

function leaveTyping() {
  byId("typed").value = "";
  if (document.activeElement.closest("#answering")) document.activeElement.blur();
  showChoices();
}

function showStatus(latest) {
  status = latest;
  const now = status.curve.at(-1);
  byId("accuracy").textContent = now ? `${percent(now.share)} (${percent(now.low)} to ${percent(now.high)})` : "is not known yet";
  const skipped = status.skippedChecks ? ` You skipped ${number(status.skippedChecks)} more, which may flatter it.` : "";
  byId("basis").textContent = now
    ? `With its 95% interval, on ${number(status.checks)} documents drawn at random and kept out of training.${skipped}`
    : `One document in ${status.checkEvery} is drawn at random, to measure it.`;
  byId("curve").replaceChildren(...curveShapes(status.curve));
  const counts = `${number(status.training + status.checks)} of ${number(status.texts)} labelled, ${number(status.skipped)} skipped.`;
  byId("counts").textContent = status.isBusy ? `${counts} Learning…` : counts;
  byId("undo").disabled = !status.canUndo;
  byId("confirm").hidden = !status.multilabel;
  if (status.problems.length) say(`Your answers are saved, but: ${status.problems.join("; ")}`, "problem");
  clearTimeout(poll);
  if (status.isBusy) poll = setTimeout(() => ask("status").then(showStatus).catch(complain), POLL_MS);
}

function showLists() {
  byId("recent").replaceChildren(...status.recent.map(documentButton));
  byId("found").replaceChildren();
  const classButton = (own) => button(() => edit(own), `${own.name} (${number(own.documents)})`, element("small", own.description));
  byId("classes").replaceChildren(...status.classes.map(classButton));
}

function documentButton({ row, labels, isSkipped, excerpt }) {
  const title = labels.join(", ") || (isSkipped ? "skipped" : "");
  return button(() => open(row), element("b", title), element("small", excerpt));
}

// Searching, editing classes and writing the model

async function search() {
  const { found } = await ask(`search?words=${encodeURIComponent(byId("query").value)}`);
  byId("found").replaceChildren(...(found.length ? found.map(documentButton) : ["No document has all those words."]));
  byId("found").querySelector("button")?.focus();
}

function edit(own) {
  edited = own?.name ?? null;
  byId("class-name").value = own?.name ?? "";
  byId("class-description").value = own?.description ?? "";
  byId("editor").returnValue = "";
  byId("editor").showModal();
}

byId("editor").onclose = () => {
  if (byId("editor").returnValue !== "save") return;
  const body = { name: byId("class-name").value, description: byId("class-description").value, old_name: edited };
  change(`class?row=${question?.row}`, body);
};

byId("write").onclick = () => {
  say("Writing…");
  ask("model", {}).then(({ written }) => say(`Wrote ${written.join(" and ")}`)).catch(complain);
};

// Keys

byId("query").onkeydown = (event) => {
  if (event.key === "Enter") search().catch(complain);
  if (event.key === "Escape") event.target.blur();
};

byId("typed").oninput = showChoices;
byId("typed").onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && event.target.value.trim()) choose(choices()[0].name);
  if (event.key === "Escape") leaveTyping();
};

document.onkeydown = (event) => {
  const { key, target } = event;
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (!status || isChord || event.repeat || target.closest("input, dialog")) return;
  if (key === "/") {
    event.preventDefault();
    byId("query").select();
  } else if (key === "ArrowLeft") undo();
  else if (key === "ArrowRight") answer([]);
  else if (key === "Enter" && status.multilabel && !target.closest("button, summary")) confirm();
  else if (/^\d$/.test(key)) byId("choices").children[(Number(key) + 9) % 10]?.click();
  else if (/^\p{L}$/u.test(key)) byId("typed").focus();
};

byId("undo").onclick = undo;
byId("skip").onclick = () => answer([]);
byId("confirm").onclick = confirm;
byId("add").onclick = () => edit(null);
ask("state").then(show).catch(complain);

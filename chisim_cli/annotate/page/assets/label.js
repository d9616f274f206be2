// The server has all the state. The page shows it, and moves on only when a change is saved.
import { curveShapes } from "./curve.js";
import { Digits, shortcuts } from "./digits.js";
import { button, byId, element, marked, number, percent } from "./elements.js";

const MOST_CHOICES = 50;
const POLL_MS = 400;
const BOUNCE_MS = 250; // a second press so soon is a slip: nobody has read the next document

let status = null;
let question = null;
let revision = 0; // of the state in which the question was shown
let ticked = new Set(); // where a document has several labels
let isSaving = false;
let lastPress = { at: -Infinity, isUndo: false };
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

// Resolves to whether it was saved.
async function change(path, body) {
  if (isSaving) return false; // or a second key would answer a document that nobody has seen
  isSaving = true;
  try {
    const state = await ask(path, { revision, ...body });
    say("");
    show(state);
    return true;
  } catch (error) {
    complain(error);
    return false;
  } finally {
    isSaving = false;
  }
}

// Whether a key or click only repeats the one before. Undo may follow an answer at once.
function isBounce(event, isUndo = false) {
  const isSoon = event.timeStamp - lastPress.at < BOUNCE_MS && (lastPress.isUndo || !isUndo);
  if (event.detail > 1 || isSoon || isSaving) return true;
  lastPress = { at: event.timeStamp, isUndo };
  return false;
}

const answer = (labels) => question && change("answer", { row: question.row, labels });
const skip = (event) => isBounce(event) || answer([]);
const undo = (event) => status.canUndo && !isBounce(event, true) && change("undo", {});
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
  digits.take();
  if (byId("typed").value) showChoices();
  else leaveTyping();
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

// First what is typed, which Enter saves. Then the classes that have it, the likeliest first.
function choices() {
  const typed = byId("typed").value.trim();
  const fold = (text) => text.toLowerCase().replace(/(?<=\S)[\s_]+(?=\S)/g, " ");
  const rank = new Map(question.likeliest.map((name, i) => [name, i]));
  const position = ({ name }) => rank.get(name) ?? rank.size;
  const known = new Set(status.classes.map(({ name }) => name));
  const added = [...ticked].filter((name) => !known.has(name)).map((name) => ({ name }));
  const found = [...added, ...status.classes]
    .filter(({ name }) => fold(typed).split(" ").every((part) => fold(name).includes(part)))
    .sort((a, b) => position(a) - position(b));
  if (!typed) return found.slice(0, MOST_CHOICES);
  const first = found.find(({ name }) => name === typed)
    ?? found.find(({ name }) => fold(name) === fold(typed))
    ?? { name: typed, description: "Add this as a new class" };
  return [first, ...found.filter((other) => other !== first)].slice(0, MOST_CHOICES);
}

const namesOf = (classes) => classes.map(({ name }) => name);
const currentShortcuts = () => shortcuts(namesOf(choices()), namesOf(status.classes));

function showChoices() {
  if (!question) return;
  const isTyping = byId("typed").value.trim() !== "";
  const keyOf = new Map([...currentShortcuts()].map(([digit, name]) => [name, digit]));
  const buttons = choices().map(({ name, description }, i) => {
    const key = isTyping ? ["Enter", "↓"][i] : keyOf.get(name);
    const onclick = (event) => (status.multilabel ? event.detail > 1 : isBounce(event)) || choose(name);
    const made = button(onclick, key ? element("kbd", key) : "", element("bdi", name), element("small", description ?? ""));
    made.setAttribute("aria-pressed", ticked.has(name));
    return made;
  });
  byId("choices").replaceChildren(...buttons);
  byId("choices").scrollTop = 0;
  byId("confirm").disabled = !ticked.size;
}

async function choose(name) {
  if (status.multilabel) {
    if (!ticked.delete(name)) ticked.add(name);
    return leaveTyping();
  }
  const typed = byId("typed").value;
  byId("typed").value = ""; // now, since the next name may be typed while this one is saved
  if (!(await answer([name])) && typed) startTyping(typed);
}

const digits = new Digits((pressed) => {
  const byDigit = currentShortcuts();
  const distinct = [...new Set(pressed)]; // a key that was pressed twice counts once
  const areShortcuts = distinct.every((digit) => byDigit.has(digit));
  if (areShortcuts && (distinct.length === 1 || status.multilabel)) {
    for (const digit of distinct) choose(byDigit.get(digit));
  } else startTyping(pressed);
});

function startTyping(text) {
  byId("typed").value = text;
  byId("typed").focus();
  showChoices();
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
  byId("notices").replaceChildren(...status.notices.map((text) => element("p", text)));
  byId("undo").disabled = !status.canUndo;
  byId("confirm").hidden = !status.multilabel;
  if (status.problems.length) say(`Your answers are saved, but: ${status.problems.join("; ")}`, "problem");
  clearTimeout(poll);
  if (status.isBusy) poll = setTimeout(() => ask("status").then(showStatus).catch(complain), POLL_MS);
}

function showLists() {
  byId("recent").replaceChildren(...status.recent.map(documentButton));
  byId("found").replaceChildren();
  byId("strays-part").hidden = !status.strays.length;
  byId("strays").replaceChildren(...status.strays.map(strayButton));
  const classButton = (own) => button(() => edit(own), `${own.name} (${number(own.documents)})`, element("small", own.description));
  byId("classes").replaceChildren(...status.classes.map(classButton));
}

function documentButton({ row, labels, isSkipped, excerpt }) {
  const title = labels.join(", ") || (isSkipped ? "skipped" : "");
  return button(() => open(row), element("b", title), element("small", excerpt));
}

function strayButton({ row, labels, excerpt }) {
  const hint = row === null ? "" : element("small", "Open the new text that is nearly the same");
  const made = button(() => open(row), element("b", labels.join(", ")), element("small", excerpt), hint);
  return Object.assign(made, { disabled: row === null });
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
  if (event.key === "Escape") leaveTyping();
  if (event.key === "ArrowDown") moveFocus(event, byId("choices").children[1] ?? byId("choices").firstChild);
  if (event.key === "Enter" && event.target.value.trim() && !isSaving) {
    if (!status.multilabel) lastPress = { at: event.timeStamp, isUndo: false };
    choose(choices()[0].name);
  }
};

byId("choices").onkeydown = (event) => {
  if (event.key === "ArrowDown") moveFocus(event, event.target.nextSibling);
  if (event.key === "ArrowUp") moveFocus(event, event.target.previousSibling ?? byId("typed"));
};

function moveFocus(event, target) {
  event.preventDefault();
  target?.focus();
}

function pressDigit(event) {
  const isShortcut = !byId("typed").value && currentShortcuts().has(event.key);
  if (!digits.isWaiting && !isShortcut) return byId("typed").focus();
  if (digits.isWaiting || status.multilabel || !isBounce(event)) digits.add(event.key);
}

document.onkeydown = (event) => {
  const { key, target } = event;
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (!status || isChord || event.repeat || target.closest("input, dialog")) return;
  const isCharacter = [...key].length === 1 || key === "Dead";
  if (/^\d$/.test(key)) question && pressDigit(event);
  else if (digits.isWaiting && isCharacter) startTyping(digits.take());
  else if (digits.isWaiting && ["ArrowLeft", "Escape", "Backspace"].includes(key)) digits.take();
  else if (key === "/") {
    event.preventDefault();
    byId("query").select();
  } else if (isCharacter && key !== " ") byId("typed").focus();
  else if (key === "ArrowLeft") undo(event);
  else if (key === "ArrowRight") digits.isWaiting ? digits.settleNow() : skip(event);
  else if (key === "Enter" && (digits.isWaiting || !target.closest("button, summary"))) {
    event.preventDefault();
    digits.settleNow();
    if (status.multilabel && !byId("typed").value) confirm();
    else if (byId("typed").value.trim()) choose(choices()[0].name);
  }
};

byId("undo").onclick = undo;
byId("skip").onclick = skip;
byId("confirm").onclick = confirm;
byId("add").onclick = () => edit(null);
ask("state").then(show).catch(complain);

// The classes to choose from, and answering with them.
import { confirmNewClass } from "./class-editor.js";
import { KEYS, shortcuts } from "./digits.js";
import { button, byId, element } from "./parts/elements.js";
import { folded } from "./parts/folding.js";
import { Presses } from "./parts/presses.js";
import { toText, unsavedRemark } from "./question.js";
import { change, listen, now } from "./session.js";
import { nextSkipped } from "./skipped.js";

const MOST_FOUND = 50; // classes shown while a name is typed
export const answers = new Presses();
let ticked = new Set(); // where a document has several labels
let shownRow;
let shownLabels;
let shownClasses = [];

const namesOf = (classes) => classes.map(({ name }) => name);
const fold = (text) => text.toLowerCase().replace(/(?<=\S)[\s_]+(?=\S)/g, " ");
const withoutMarks = (text) => folded(fold(text)).replace(/\p{Mn}/gu, "");
export const typedName = () => byId("typed").value.trim();
const hasFewClasses = () => now.status.classes.length <= KEYS.length;
const namesByKey = () => KEYS.map((digit) => now.status.digits[digit]);
// Only on a chosen document do the likeliest of many classes come first, and get the keys.
const isRanked = () => !hasFewClasses() && now.status.checkEvery > 1 && now.question.likeliest.length > 0;
export const currentShortcuts = () => shortcuts(isRanked() ? namesOf(inOrder()) : namesByKey(), namesOf(now.status.classes));

// A digit whose class is gone is pressed from habit, unless it begins the name of another.
export const isRetired = (digit) => now.status.digits[digit] === null && !now.status.classes.some(({ name }) => name.startsWith(digit));

export async function answer(labels, fits_none = false) {
  if (!now.question) return false;
  const isSaved = await change("answer", { row: now.question.row, labels, fits_none, remark: unsavedRemark() }, nextSkipped());
  if (isSaved) answers.count({ timeStamp: performance.now() }); // a key that comes at once was meant for the last document
  return isSaved;
}

export const saveTicked = () => ticked.size && answer([...ticked]);

// The classes that have keys come first, in the order of those.
function inOrder() {
  const { classes } = now.status;
  const added = [...ticked].filter((name) => !namesOf(classes).includes(name)).map((name) => ({ name }));
  const order = isRanked() ? now.question.likeliest : namesByKey();
  const rank = new Map(order.map((name, i) => [name, i]));
  const position = ({ name }) => rank.get(name) ?? order.length;
  const sorted = classes.toSorted((a, b) => position(a) - position(b) || a.name.localeCompare(b.name));
  return hasFewClasses() ? [...sorted, ...added] : [...added, ...sorted];
}

function classesWith(typed) {
  const parts = withoutMarks(typed).split(" ");
  return inOrder().filter(({ name }) => parts.every((part) => withoutMarks(name).includes(part)));
}

// The class that has exactly the typed name, if there is one.
function typedClass() {
  const [typed, all] = [typedName(), inOrder()];
  return all.find(({ name }) => name === typed) ?? all.find(({ name }) => fold(name) === fold(typed));
}

export const nameForEnter = () => typedClass()?.name ?? typedName();

// The class of the typed name comes first, but a new one comes after those that have it in their names.
function choices() {
  const typed = typedName();
  if (!typed) return inOrder();
  const exact = typedClass();
  const others = classesWith(typed).filter(({ name }) => name !== exact?.name).slice(0, MOST_FOUND);
  return exact ? [exact, ...others] : [...others, { name: typed, description: "A new class" }];
}

// Where ↓ leads from the field: past the class that Enter gives.
export const firstBelow = () => byId("choices").children[typedClass() ? 1 : 0] ?? byId("choices").firstChild;

// A topic is named by the first words of its description, which need not stand there twice.
function withoutName(description, name) {
  const named = fold(name).split(", ");
  return description.split(", ").filter((piece) => !named.includes(fold(piece))).join(", ");
}

function choiceButton({ name, description = "", examples = [] }, key) {
  const isRepeat = (event) => (now.status.multilabel ? event.detail > 1 : answers.isRepeat(event));
  const made = button((event) => isRepeat(event) || choose(name), key ? element("kbd", key) : "", element("bdi", name));
  const example = examples.find(({ row }) => row !== now.question.row);
  if (name === now.question.likeliest[0]) made.append(element("span.suggested", "suggested"));
  made.title = description;
  made.append(element("small", withoutName(description, name)));
  if (example) made.append(element("small.example", element("q", example.excerpt)));
  made.setAttribute("aria-pressed", ticked.has(name));
  return made;
}

export function showChoices() {
  if (!now.question) return;
  const shown = choices();
  const entered = nameForEnter();
  const keys = entered ? [["Enter", entered], ["↓", namesOf(shown).find((name) => name !== entered)]] : currentShortcuts();
  const keyOf = new Map([...keys].map(([key, name]) => [name, key]));
  const buttons = shown.map((own) => choiceButton(own, keyOf.get(own.name)));
  for (const later of buttons.slice(1)) later.tabIndex = -1; // the arrow keys reach them
  const list = byId("choices");
  list.style.minHeight = typedName() ? `${list.offsetHeight}px` : ""; // or the field would move with each letter
  list.replaceChildren(...buttons);
  byId("confirm").disabled = !ticked.size;
  byId("none").setAttribute("aria-pressed", now.question.fitsNone && !ticked.size);
}

export async function choose(wanted) {
  const isKnown = namesOf(now.status.classes).includes(wanted) || ticked.has(wanted);
  const name = isKnown ? wanted : await confirmNewClass(wanted, namesOf(classesWith(wanted)));
  if (!name) return startTyping(wanted);
  if (now.status.multilabel) {
    if (!ticked.delete(name)) ticked.add(name);
    return leaveTyping();
  }
  const typed = byId("typed").value;
  byId("typed").value = ""; // now, since the next name may be typed while this one is saved
  if (!(await answer([name])) && typed) startTyping(typed);
}

export function startTyping(text) {
  byId("typed").value = text;
  byId("typed").focus();
  showChoices();
}

export function leaveTyping() {
  byId("typed").value = "";
  toText();
  showChoices();
}

// Ticks outlast a change to the classes, and follow a class to its new name.
listen("state", () => {
  const { question, status } = now;
  const [oldName, newName] = now.renamed ?? [];
  const isGone = (name) => shownClasses.includes(name) && !namesOf(status.classes).includes(name);
  const stillTicked = [...ticked].map((name) => (name === oldName ? newName : name)).filter((name) => !isGone(name));
  const isAsBefore = question?.row === shownRow && String(question?.labels) === shownLabels;
  const keepsTicks = status.multilabel && question?.row === shownRow && (isAsBefore || now.renamed);
  ticked = new Set(keepsTicks ? stillTicked : question?.labels);
  [shownRow, shownLabels, shownClasses] = [question?.row, String(question?.labels), namesOf(status.classes)];
  byId("confirm").hidden = byId("none").hidden = !status.multilabel || !question;
  if (byId("typed").value) showChoices();
  else leaveTyping();
  const list = byId("choices");
  list.style.setProperty("--longest-name", `${Math.max(0, ...shownClasses.map((name) => name.length))}ch`);
  // Classes that don't all fit get one line each.
  list.classList.remove("tight");
  list.classList.toggle("tight", list.scrollHeight > list.clientHeight);
  const suggested = list.querySelector(".suggested")?.parentElement;
  list.scrollTop = suggested ? suggested.offsetTop + suggested.offsetHeight - list.clientHeight : 0;
});

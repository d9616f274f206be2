// Renaming, merging, splitting and dropping topics, and saving the result as a classes file.
import { menuWithButton, openDialog } from "../parts/dialog.js";
import { button, element, isolated, withClass } from "../parts/elements.js";
import { messageBox, say } from "../parts/message.js";
import { Presses } from "../parts/presses.js";
import { classesFile, classesIn } from "./classes-file.js";
import { OF_THE_WHOLE, classOf, classes, edit, hasOwnName, idOf, lastEdit, lastUndone, latestClassOf, redo, undo } from "./edits.js";
import { partsOf, topicAt } from "./found.js";

const ABOUT = "Save them as a classes file, for --classes of chisim cluster, train or label. This browser keeps your edits.";
const NOT_KEPT = "This browser cannot keep your edits: save the classes file before you leave.";
const LARGEST_FILE = 2 ** 20; // bytes

const list = Object.assign(element("div"), { id: "classes", tabIndex: -1 });
const message = messageBox();
const presses = new Presses();
const once = (act) => (event) => presses.isRepeat(event) || act();
const undoButton = Object.assign(button(once(undoLast), "Undo"), { id: "undo" });
const redoButton = Object.assign(button(once(redoLast), "Redo"), { id: "redo" });
let typedInto = null; // the field whose letters so far are the last step
let onEdit = null;

const titleOf = (own) => `“${isolated(own.name)}”`;

function enableButtons() {
  undoButton.disabled = !lastEdit();
  redoButton.disabled = !lastUndone();
}

function report(text, isKept) {
  say(message, isKept ? text : NOT_KEPT, !isKept);
  enableButtons();
  onEdit();
}

// The row itself takes the focus: there a second Enter does nothing, and no phone shows its keyboard.
const focusRow = (i) => (list.children[i] ?? list).focus();

function change(what, changed, focused) {
  report(`Done: ${what}.`, edit(what, changed));
  drawEditor();
  focusRow(Math.min(focused, changed.length - 1));
}

function undoLast() {
  const what = lastEdit();
  report(`Undone: ${what}.`, undo());
  drawEditor();
  if (undoButton.disabled) list.focus({ preventScroll: true });
}

function redoLast() {
  const what = lastUndone();
  report(`Done again: ${what}.`, redo());
  drawEditor();
  if (redoButton.disabled) list.focus({ preventScroll: true });
}

function merge(i, j) {
  const [own, into] = [classes()[i], classes()[j]];
  const description = [into.description, own.description].filter(Boolean).join(", ");
  const { name } = [into, own].find(hasOwnName) ?? into;
  const both = { name, description, paths: [...into.paths, ...own.paths] };
  change(`merging ${titleOf(own)} into ${titleOf(into)}`, classes().with(j, both).toSpliced(i, 1), j - (i < j));
}

// The parts take over what a person wrote for the whole: its name before theirs, and its description after.
function partsAsClasses(whole, topics) {
  const parts = topics.map(whole.paths.length > 1 ? latestClassOf : classOf);
  const keepsName = hasOwnName(whole) && !parts.some(({ name }) => name === whole.name);
  const given = whole.paths.map((path) => topicAt.get(path)).flatMap((topic) => topic.words);
  const known = [...given, ...parts.flatMap(({ description }) => description.split(", "))];
  const written = whole.description.split(", ").filter((piece) => !known.includes(piece));
  return parts.map(({ paths, name, description }) => ({
    paths,
    name: keepsName ? whole.name + OF_THE_WHOLE + name : name,
    description: [description, ...written].filter(Boolean).join(", "),
  }));
}

// The parts of a merged class may belong far apart, so all go in the order of their numbers.
function split(i, topics) {
  const whole = classes()[i];
  const parts = partsAsClasses(whole, topics);
  const changed = classes().toSpliced(i, 1, ...parts).sort(byNumber);
  change(`splitting ${titleOf(whole)}`, changed, changed.indexOf(parts[0]));
}

// A class of a loaded file may have no topic, and then comes last.
const byNumber = (a, b) => !a.paths.length - !b.paths.length || idOf(a).localeCompare(idOf(b), "en", { numeric: true });

const drop = (i) => change(`dropping ${titleOf(classes()[i])}`, classes().toSpliced(i, 1), i);

// A class cannot be without a name, so a blank field stands for the one that its topic came with.
const nameIfBlank = (own) => (own.paths.length ? classOf(topicAt.get(own.paths[0])) : own).name;

function textField(i, key) {
  const own = classes()[i];
  const placeholder = key === "name" ? nameIfBlank(own) : "";
  const input = Object.assign(element(`input.${key}`), { value: own[key], placeholder, dir: "auto" });
  input.setAttribute("aria-label", `The ${key} of topic ${idOf(own)}`);
  input.onblur = () => (typedInto = null);
  input.oninput = () => {
    const changed = { ...classes()[i], [key]: input.value.trim() ? input.value : placeholder };
    const what = key === "name" ? `renaming topic ${idOf(own)} to ${titleOf(changed)}` : `describing ${titleOf(changed)}`;
    report(`Done: ${what}.`, edit(what, classes().with(i, changed), typedInto === input));
    typedInto = input;
    if (key === "name") renameInMenus(i, changed);
  };
  return input;
}

const optionOf = (own) => `${idOf(own)}. ${isolated(own.name)}`;

function renameInMenus(i, own) {
  list.querySelectorAll("select").forEach((menu, row) => {
    if (row !== i) menu.options[1 + i - (row < i)].text = optionOf(own);
  });
}

function classRow(own, i) {
  const others = [...classes().keys()].filter((j) => j !== i);
  const names = others.map((j) => optionOf(classes()[j]));
  const mergeMenu = menuWithButton("Merge into…", names, "Merge", (k, event) => once(() => merge(i, others[k]))(event));

  const isOneTopic = own.paths.length === 1;
  const parts = isOneTopic ? partsOf(own.paths[0]) : own.paths.map((path) => topicAt.get(path));
  const splitButton = withClass("split", button(once(() => split(i, parts)), "Split"));
  Object.assign(splitButton, { disabled: !parts.length, title: "Take its parts in its place" });
  const dropButton = withClass("drop", button(once(() => drop(i)), "Drop"));
  const row = element("div.class", element("small", idOf(own)), textField(i, "name"), textField(i, "description"), mergeMenu, splitButton, dropButton);
  return Object.assign(row, { tabIndex: -1 });
}

export function drawEditor() {
  typedInto = null;
  list.replaceChildren(...classes().map(classRow));
  enableButtons();
}

function save() {
  const [download, content] = classesFile(classes());
  Object.assign(element("a"), { download, href: URL.createObjectURL(new Blob([content])) }).click();
  say(message, `Saved ${classes().length} classes as ${download}.`);
}

async function load(picker) {
  const [file] = picker.files;
  if (file.size > LARGEST_FILE) throw new Error(`Not loaded: ${file.name} is too large to be a classes file.`);
  const content = await file.text();
  picker.value = ""; // so that the same file can be loaded again
  change(`loading ${file.name}`, classesIn(content), 0);
}

async function reportingProblems(act) {
  try {
    await act();
  } catch (error) {
    say(message, error.message, true);
  }
}

export function openEditor(listener) {
  onEdit = listener;
  const picker = Object.assign(element("input"), { type: "file", accept: ".txt,.csv", hidden: true });
  picker.onchange = () => reportingProblems(() => load(picker));
  const saveButton = Object.assign(button(() => reportingProblems(save), "Save classes"), { id: "save" });
  const actions = element("div.actions", withClass("primary", saveButton), undoButton, redoButton, button(() => picker.click(), "Load…"));
  say(message, "");
  drawEditor();
  openDialog("From topics to classes", element("div.rows", element("p.about", ABOUT), list), element("div.foot", message, actions, picker));
}

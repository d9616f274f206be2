// The classes: the topics after the reader's edits. The browser keeps them, with each step before.
import { data } from "../parts/data.js";
import { colour, element, isolated } from "../parts/elements.js";
import { groups, isWithin, meets, topicAt } from "./found.js";

const STORE = `chisim topics ${data.key}`;
export const NO_TOPIC = "none";
export const OF_THE_WHOLE = " – "; // joins the name of a class that was split to that of its part

export function classOf({ path, name, description, words }) {
  return { paths: [path], name: name || `topic ${path}`, description: description || words.join(", ") };
}

let steps = []; // each with `what` it did, and the `classes` that it left
let undone = []; // the steps that Redo brings back, the next one last
const asFound = groups.map(classOf);
export const classes = () => steps.at(-1)?.classes ?? asFound;
export const lastEdit = () => steps.at(-1)?.what;
export const lastUndone = () => undone.at(-1)?.what;

// The topic as it was when it last was a class by itself, so with the name that it had before a merge.
export function latestClassOf(topic) {
  return steps.flatMap((step) => step.classes).findLast((own) => idOf(own) === topic.path) ?? classOf(topic);
}

// Whether a person gave the name, on this page or in a classes file.
export const hasOwnName = ({ name, paths }) => !paths.some((path) => isMadeOfWords(name, topicAt.get(path)));
const isMadeOfWords = (name, topic) => name === classOf(topic).name && topic.words.join(", ").startsWith(topic.name);

// `replacesLast` is for the next letter of a name. Returns whether the browser has kept it.
export function edit(what, changed, replacesLast = false) {
  steps = [...(replacesLast ? steps.slice(0, -1) : steps), { what, classes: changed }];
  undone = [];
  return store();
}

export function undo() {
  undone.push(steps.pop());
  return store();
}

export function redo() {
  steps.push(undone.pop());
  return store();
}

let isKept = true;

function store() {
  try {
    localStorage.setItem(STORE, JSON.stringify(steps));
    isKept = true;
  } catch {
    isKept = false; // the storage is full, or switched off
  }
  return isKept;
}

function restore() {
  undone = [];
  try {
    steps = JSON.parse(localStorage.getItem(STORE)) ?? [];
  } catch {
    steps = [];
  }
}

export function onEditInAnotherTab(listener) {
  addEventListener("storage", ({ key }) => {
    if (key !== STORE) return;
    restore();
    listener();
  });
}

addEventListener("beforeunload", (event) => isKept || event.preventDefault());
restore();

// An id names a class, a part of one, or NO_TOPIC: such as 3, 3.2, or 1+3 for two that were merged.
export const idOf = (own) => own.paths.join("+");
export const pathsOf = (id) => id.split("+");
export const classesWithTopics = () => classes().filter((own) => own.paths.length);
export const classAround = (path) => classes().find((own) => meets([path], own.paths));
export const classesAround = (paths) => [...new Set(paths.map(classAround))].filter(Boolean);
const classWith = (id) => classes().find((own) => idOf(own) === id);
export const isId = (id) => id === NO_TOPIC || (topicAt.has(id) ? classAround(id) : id && classWith(id));

// What takes an id's place after an edit: the class that it was merged into, or that is left of it.
export function successorOf(id) {
  const own = classes().find(({ paths }) => paths.includes(pathsOf(id)[0]));
  return own ? idOf(own) : id;
}

// Returns a test of whether a document with those narrowest topics is in it.
export function membership(id) {
  const paths = id === NO_TOPIC ? classes().flatMap((own) => own.paths) : pathsOf(id);
  return (leaves) => meets(leaves, paths) !== (id === NO_TOPIC);
}

export function labelOf(id) {
  if (id === NO_TOPIC) return "no topic";
  const own = classWith(id) ?? latestClassOf(topicAt.get(pathsOf(id)[0]));
  return `${id}. ${isolated(own.name)}`;
}

// The label, with a dot in the class's colour.
export function topicName(id) {
  const made = element("span.topic", id === NO_TOPIC ? "In no topic" : labelOf(id));
  made.style.setProperty("--colour", colourOf(id));
  return made;
}

export function colourOf(id) {
  const first = classAround(pathsOf(id)[0])?.paths[0];
  if (!first) return "#bbb";
  const group = groups.findIndex((topic) => isWithin(topic.path, first));
  return colour(group < 0 ? groups.length + data.topics.indexOf(topicAt.get(first)) : group);
}

// The classes: the topics after the reader's edits. The browser keeps them, with each step before.
import { data } from "../parts/data.js";
import { colour } from "../parts/elements.js";
import { groups, isWithin, meets, topicAt } from "./found.js";

const STORE = `chisim topics ${data.key}`;
export const NO_TOPIC = "none";

export function classOf({ path, name, description, words }) {
  return { paths: [path], name: name || `topic ${path}`, description: description || words.join(", ") };
}

let steps = []; // each with `what` it did, and the `classes` that it left
const asFound = groups.map(classOf);
export const classes = () => steps.at(-1)?.classes ?? asFound;
export const lastEdit = () => steps.at(-1)?.what;

// `replacesLast` is for the next letter of a name. Returns whether the browser has kept it.
export function edit(what, changed, replacesLast = false) {
  steps = [...(replacesLast ? steps.slice(0, -1) : steps), { what, classes: changed }];
  return store();
}

export function undo() {
  steps.pop();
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
export const isId = (id) => id === NO_TOPIC || pathsOf(id).every((path) => topicAt.has(path) && classAround(path));

// Returns a test of whether a document with those narrowest topics is in it.
export function membership(id) {
  const paths = id === NO_TOPIC ? classes().flatMap((own) => own.paths) : pathsOf(id);
  return (leaves) => meets(leaves, paths) !== (id === NO_TOPIC);
}

export function labelOf(id) {
  if (id === NO_TOPIC) return "no topic";
  const own = classes().find((other) => idOf(other) === id) ?? topicAt.get(pathsOf(id)[0]);
  return `${id}. ${own.name}`;
}

export function colourOf(path) {
  const first = classAround(path)?.paths[0];
  if (!first) return "#bbb";
  const group = groups.findIndex((topic) => isWithin(topic.path, first));
  return colour(group < 0 ? groups.length + data.topics.indexOf(topicAt.get(first)) : group);
}

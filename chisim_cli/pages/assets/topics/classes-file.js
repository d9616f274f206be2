// A classes file, by the rules of files/class_files.py. It also says which topics each class is of.
import { data } from "../parts/data.js";
import { isolated } from "../parts/elements.js";
import { classOf, idOf, pathsOf } from "./edits.js";
import { meets, topicAt } from "./found.js";

const COLON = /[:：]/;
const NO_CLASS = /^([,;\s]*|```[\p{L}\p{N}_]*|#+ .*)$/u; // an empty row, a code fence, or a heading
const HEADER = /^["' ]*(name\W*[,;\t|]\W*description|description\W*[,;\t|]\W*name)\b/im;
const FORMULA = /^[-=+@*•]/;
const ORIGIN = "# topic ";

const squeezed = (text) => text.toWellFormed().normalize("NFC").replace(/[\s\p{Cc}]+/gu, " ").trim();
const originOf = (own) => (own.paths.length ? squeezed(`${idOf(own)} (${topicAt.get(own.paths[0]).name})`) : "");
const lineOf = ({ name, description }) => (description ? `${name}: ${description}` : name);

// Equal for names that `train` takes for one.
function formOf(name) {
  const folded = name.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase();
  return folded.replaceAll("i\u0307", "i").replace(/^(-?\d+)\.0+$/, "$1");
}

function requireReadable(entries, isTable) {
  const forms = entries.map(({ name }) => formOf(name));
  const refuse = (problem) => {
    throw new Error(`Not saved. ${problem}`);
  };
  if (entries.length < 2) refuse("A model needs two classes or more.");
  entries.forEach((entry, i) => {
    const { name, description } = entry;
    const formula = [name, isTable ? description : ""].find((text) => FORMULA.test(text));
    if (!name) refuse("Every topic needs a name.");
    if (forms.indexOf(forms[i]) < i) refuse(`Two topics are named “${isolated(name)}”: merge them, or rename one.`);
    if (formula) refuse(`Begin “${isolated(formula)}” with another character: a spreadsheet would take it for a formula.`);
    const isHeader = HEADER.test(lineOf(entry)) || HEADER.test(`${name},${description}`);
    if (NO_CLASS.test(name) || isHeader) refuse(`“${isolated(name)}” would be read as a heading, not as a class: rename it.`);
  });
}

// Its name and content. Throws if `train` would read anything else from it.
export function classesFile(classes) {
  const entries = classes.map((own) => ({
    name: squeezed(own.name),
    description: squeezed(own.description),
    origin: originOf(own),
  }));
  const isTable = entries.some(({ name }) => COLON.test(name));
  requireReadable(entries, isTable);
  if (!isTable) {
    const lines = entries.flatMap((entry) => [entry.origin && ORIGIN + entry.origin, lineOf(entry)]);
    return ["classes.txt", `${lines.filter(Boolean).join("\n")}\n`];
  }
  const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
  const rows = [["name", "description", "topic"], ...entries.map(Object.values)];
  return ["classes.csv", rows.map((row) => `${row.map(quoted)}\n`).join("")];
}

function tableEntries(lines) {
  const separator = lines[0].match(/[,;\t]/)[0];
  const cell = new RegExp(`(?:^|${separator})(?:"((?:[^"]|"")*)"|([^${separator}]*))`, "g");
  const cellsOf = (line) => [...line.matchAll(cell)].map(([, inQuotes, bare]) => inQuotes?.replaceAll('""', '"') ?? bare);
  const header = cellsOf(lines[0].toLowerCase());
  return lines.slice(1).map(cellsOf).map((cells) => {
    const [name, description, origin] = ["name", "description", "topic"].map((x) => cells[header.indexOf(x)] ?? "");
    return { name, description, origin };
  });
}

function lineEntries(lines) {
  return lines.flatMap((line, i) => {
    if (NO_CLASS.test(line)) return [];
    const [, name, description] = line.replace(/^[-*•]\s+/, "").match(/^([^:：]*)[:：]?(.*)$/s);
    const origin = lines[i - 1]?.startsWith(ORIGIN) ? lines[i - 1].slice(ORIGIN.length) : "";
    return [{ name, description, origin }];
  });
}

// Those that its origin names, if they are this page's; or else those whose words describe it.
function pathsFor({ description, origin }) {
  const named = pathsOf(origin.split(" ")[0]);
  if (named.every((path) => topicAt.has(path)) && originOf({ paths: named }) === origin) return named;
  const describes = (topic) => classOf(topic).description && description.includes(classOf(topic).description);
  return data.topics.filter(describes).map(({ path }) => path);
}

export function classesIn(content) {
  const lines = content.split("\n").map((line) => line.trim()).filter(Boolean);
  const entries = HEADER.test(lines[0] ?? "") ? tableEntries(lines) : lineEntries(lines);
  const taken = [];
  const isFree = (path) => !meets([path], taken) && !meets(taken, [path]) && taken.push(path);
  const classes = entries.filter(({ name }) => name.trim()).map((entry) => ({
    paths: pathsFor(entry).filter(isFree),
    name: squeezed(entry.name),
    description: squeezed(entry.description),
  }));
  if (!taken.length) throw new Error("Not loaded: none of its classes is a topic of this page.");
  return classes;
}

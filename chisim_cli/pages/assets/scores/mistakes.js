// From a class to what it is taken for, and from there to the documents.
import { card } from "../parts/card.js";
import { data } from "../parts/data.js";
import { openDialog } from "../parts/dialog.js";
import { button, counted, element, isolated, number, withClass } from "../parts/elements.js";
import { paged } from "../parts/paging.js";
import { table } from "../parts/table.js";

// A cell has the positions of a true and a given class, which may also be these.
export const NO_CLASS = -1; // as given: the true label was missed. As true: the given one was added
export const OTHERS = -2; // the classes that have no row and column of their own in the matrix

export const hasTexts = data.texts.length > 0;
export const nameOf = (position) => isolated(data.classes[position] ?? (position === OTHERS ? "(other classes)" : data.noClass));
export const isRight = ({ truth, given }) => truth === given && truth !== OTHERS;
export const cellAt = (model, truth, given) => data.cells[model].find((cell) => cell.truth === truth && cell.given === given);
const link = (onclick, text) => withClass("link", button(onclick, text));

export function headingOf(cell) {
  const [truth, given] = [nameOf(cell.truth), nameOf(cell.given)];
  if (isRight(cell)) return `${truth}, right`;
  if (cell.truth === OTHERS && cell.given === OTHERS) return "Mistakes among the other classes";
  if (cell.given === NO_CLASS) return `${truth} missed`;
  if (cell.truth === NO_CLASS) return `${given} added`;
  return data.multilabel ? `${truth} missed, ${given} added` : `${truth}, taken for ${given}`;
}

// The document's true labels, and each model's.
function answersFor(row) {
  const answers = data.answers.map(({ model, given, confidence }) => {
    const sure = confidence ? ` (${confidence[row]})` : "";
    return `${isolated(model)} says ${isolated(given[row] || data.noClass)}${sure}`;
  });
  return [`labelled ${isolated(data.truth[row] || data.noClass)}`, ...answers].join(" · ");
}

export function openDocuments(heading, rows) {
  const list = element("div");
  const cardOf = (row) =>
    card({ name: data.names[row], text: data.texts[row], dimmed: data.dimmed[row], about: [answersFor(row)] });
  openDialog(`${heading}: ${counted(rows.length, "document")}`, list, paged(list, rows, cardOf));
}

export const openCell = (cell) => openDocuments(headingOf(cell), cell.documents);
export const cellLink = (cell, text) => (hasTexts && cell ? link(() => openCell(cell), text) : text);
export const classLink = (model, position) => link(() => openClass(model, position), nameOf(position));

// With several labels, the cell without another class has all the documents, and so stands above the table.
function mistakesTable(title, header, cells, other) {
  const total = cells.find((cell) => data.multilabel && cell[other] === NO_CLASS);
  const rows = cells
    .filter((cell) => cell !== total)
    .sort((a, b) => b.count - a.count)
    .map((cell) => [cellLink(cell, nameOf(cell[other])), number(cell.count)]);
  const parts = [element("h3", title)];
  if (!cells.length) parts.push(element("p", "None."));
  if (total) parts.push(element("p", cellLink(total, counted(total.count, "document")), " in all.", rows.length ? " Of those:" : ""));
  return rows.length ? [...parts, ...table([header, "documents"], rows)] : parts;
}

export function openClass(model, position) {
  const mistakes = data.cells[model].filter((cell) => !isRight(cell));
  const missed = mistakes.filter((cell) => cell.truth === position);
  const added = mistakes.filter((cell) => cell.given === position);
  openDialog(
    `The mistakes of ${nameOf(position)}`,
    ...mistakesTable("Its documents that did not get it", data.multilabel ? "label added" : "taken for", missed, "given"),
    ...mistakesTable("Other documents that got it", data.multilabel ? "label missed" : "true", added, "truth"),
  );
}

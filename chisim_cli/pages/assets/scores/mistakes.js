// From a class to what it is taken for, and from there to the documents.
import { card } from "../parts/card.js";
import { data } from "../parts/data.js";
import { openDialog } from "../parts/dialog.js";
import { button, counted, element, number, withClass } from "../parts/elements.js";
import { paged } from "../parts/paging.js";
import { table } from "../parts/table.js";

export const NO_CLASS = -1; // as given: a label was only missed. As true: one was only extra
export const nameOf = (position) => (position === NO_CLASS ? data.noClass : data.classes[position]);
export const hasTexts = data.texts.length > 0;
const link = (onclick, text) => withClass("link", button(onclick, text));

// Of a cell, from the names of its two classes.
export function headingOf(truth, given, isRight) {
  if (isRight) return `${truth}, right`;
  if (given === data.noClass) return `${truth}, missed`;
  return truth === data.noClass ? `${given}, given in excess` : `${truth}, taken for ${given}`;
}

export function openDocuments(heading, rows) {
  const list = element("div");
  const cardOf = (row) =>
    card({ name: data.names[row], text: data.texts[row], dimmed: data.dimmed[row], about: [data.answers[row]] });
  openDialog(`${heading}: ${counted(rows.length, "document")}`, list, paged(list, rows, cardOf));
}

function mistakesTable(title, header, cells, other) {
  const rows = cells.map((cell) => {
    const name = nameOf(cell[other]);
    const open = () => openDocuments(headingOf(nameOf(cell.truth), nameOf(cell.given), false), cell.documents);
    return [hasTexts ? link(open, name) : name, number(cell.count)];
  });
  return [element("h3", title), ...(rows.length ? table([header, "documents"], rows) : [element("p", "None.")])];
}

export function openClass(model, position) {
  const mistakes = data.cells[model].filter((cell) => cell.truth !== cell.given).sort((a, b) => b.count - a.count);
  const missed = mistakes.filter((cell) => cell.truth === position);
  const wronglyGiven = mistakes.filter((cell) => cell.given === position);
  openDialog(
    `The mistakes of ${nameOf(position)}`,
    ...mistakesTable("Its documents that did not get it", "taken for", missed, "given"),
    ...mistakesTable("Other documents that got it", "true", wronglyGiven, "truth"),
  );
}

export function classLink(model, name) {
  const position = data.classes.indexOf(name);
  return position < 0 ? name : link(() => openClass(model, position), name);
}

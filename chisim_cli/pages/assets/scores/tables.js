// The sections that are tables. Their links lead to the mistakes behind a figure.
import { data } from "../parts/data.js";
import { button, element, number, withClass } from "../parts/elements.js";
import { table } from "../parts/table.js";
import { NO_CLASS, cellAt, cellLink, classLink, hasTexts, headingOf, openDocuments } from "./mistakes.js";

const SHOWN_AT_FIRST = 10; // rows; paper gets all
const positionOf = (name) => (data.classes.includes(name) ? data.classes.indexOf(name) : NO_CLASS);
const whatItCounts = (rows, which) => (rows.length > SHOWN_AT_FIRST ? `In all, ${number(rows.length)} classes ${which}.` : "");

// Hides a long table's later rows. Returns a list of the button that shows them, or of none.
function fold(made) {
  const later = [...made.tBodies[0].rows].slice(SHOWN_AT_FIRST);
  const unfold = withClass("more", button(showAll, `Show all ${number(SHOWN_AT_FIRST + later.length)}`));
  for (const row of later) row.classList.add("folded");

  function showAll() {
    for (const row of later) row.classList.remove("folded");
    later[0].querySelector("button")?.focus({ preventScroll: true });
    unfold.hidden = true;
  }
  return later.length ? [unfold] : [];
}

function alignNumbers(made) {
  for (let i = 1; i < made.rows[0].cells.length; i++) {
    const column = [...made.rows].map((row) => row.cells[i]);
    const hasNumbers = column.slice(1).every((cell) => /^[\d,.]*$/.test(cell.textContent));
    for (const cell of column) cell.classList.toggle("number", hasNumbers);
  }
}

export function tableOf({ header, rows, notes }, ...hints) {
  const [made] = table(header, rows);
  alignNumbers(made);
  return [made, ...fold(made), element("p.about", [...notes, ...hints].join(" "))];
}

export function pairedOf(section) {
  const { verdicts, changed } = section;
  const read = button(() => openDocuments("Rows that changed", changed), `Read the ${number(changed.length)} on which the models differ`);
  read.hidden = !changed.length;
  return [...verdicts.map((verdict) => element("p.verdict", verdict)), ...tableOf(section), read];
}

export function classesOf(section) {
  const rows = section.rows.map(([name, ...scores]) => [classLink(section.model, positionOf(name)), ...scores]);
  return tableOf({ ...section, rows }, whatItCounts(rows, "were tested"), "A class opens its mistakes; the arrow keys move.");
}

export function mistakesOf(section) {
  const { model } = section;
  const rows = section.rows.map(([name, missed, added]) => {
    const own = positionOf(name);
    return [classLink(model, own), cellLink(cellAt(model, own, NO_CLASS), missed), cellLink(cellAt(model, NO_CLASS, own), added)];
  });
  return tableOf({ ...section, rows }, whatItCounts(rows, "have mistakes"));
}

// The two classes of a row are one link, to the documents that the row counts.
export function confusionsOf(section) {
  if (!hasTexts) return tableOf(section);
  const rows = section.rows.map(([truth, given, count]) => {
    const cell = cellAt(section.model, positionOf(truth), positionOf(given));
    return [cellLink(cell, headingOf(cell)), count];
  });
  return tableOf({ ...section, header: ["confusion", "documents"], rows });
}

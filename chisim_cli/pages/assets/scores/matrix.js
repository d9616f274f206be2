// The confusion matrix. Every mistake is in some cell.
import { data } from "../parts/data.js";
import { button, element, number } from "../parts/elements.js";
import { oneTabStop } from "../parts/presses.js";
import { headerCell } from "../parts/table.js";
import { NO_CLASS, hasTexts, headingOf, nameOf, openClass, openDocuments } from "./mistakes.js";

const OTHERS = -2; // the classes that have no row and column of their own
const PAPER = 660; // pixels across
const titleOf = (position) => (position === OTHERS ? "(other classes)" : nameOf(position));

// The cells among the shown classes, and the mistakes of all others gathered.
function gathered(cells, shown) {
  const placeOf = (position) => (position === NO_CLASS || shown.has(position) ? position : OTHERS);
  const byPlace = new Map();
  for (const cell of cells) {
    const [truth, given] = [placeOf(cell.truth), placeOf(cell.given)];
    const isRight = cell.truth === cell.given;
    if (isRight && truth === OTHERS) continue;
    const key = `${truth} ${given}`;
    if (!byPlace.has(key)) byPlace.set(key, { truth, given, isRight, count: 0, documents: [] });
    byPlace.get(key).count += cell.count;
    byPlace.get(key).documents.push(cell.documents);
  }
  return [...byPlace.values()];
}

function cellButton(model, { truth, given, isRight, count, documents }, rowTotal, pointed) {
  const heading = headingOf(titleOf(truth), titleOf(given), isRight);
  const ownClass = [truth, given].find((position) => position >= 0);
  const made = button(() => {
    if (hasTexts) openDocuments(heading, [...new Set(documents.flat())]);
    else if (ownClass !== undefined) openClass(model, ownClass);
  }, number(count));
  made.style.background = `hsl(${isRight ? 212 : 18} 75% ${95 - 30 * Math.sqrt(count / rowTotal)}%)`;
  made.title = `${heading}: ${number(count)}`;
  made.setAttribute("aria-label", made.title);
  made.onfocus = made.onmouseenter = () => (pointed.textContent = made.title);
  return made;
}

// The names stay in view as it scrolls, so the focus must keep clear of them.
function scrolling(matrix) {
  const box = Object.assign(element("div.scrolls", matrix), { tabIndex: -1 });
  new ResizeObserver(() => {
    const corner = matrix.rows[0].cells[0];
    box.style.scrollPadding = `${corner.offsetHeight + 2}px 2px 2px ${corner.offsetWidth + 2}px`;
  }).observe(matrix);
  const width = 270 + 36 * matrix.rows[0].cells.length;
  matrix.style.setProperty("--to-fit-paper", Math.min(1, PAPER / width));
  return box;
}

export function matrixOf({ model, shown, note }) {
  const cells = gathered(data.cells[model], new Set(shown));
  const axis = (side) => [...shown, ...[OTHERS, NO_CLASS].filter((x) => cells.some((cell) => cell[side] === x))];
  const columns = axis("given");
  const pointed = element("p.about.pointed");
  const nameCell = (position, scope) => headerCell(element("span", titleOf(position)), scope);

  function line(truth) {
    const own = cells.filter((cell) => cell.truth === truth);
    const total = own.reduce((sum, cell) => sum + cell.count, 0);
    const boxes = columns.map(() => element("td"));
    for (const cell of own) boxes[columns.indexOf(cell.given)].append(cellButton(model, cell, total, pointed));
    return element("tr", nameCell(truth, "row"), ...boxes);
  }

  const head = element("thead", element("tr", element("td"), ...columns.map((given) => nameCell(given, "col"))));
  const matrix = element("table.matrix", head, element("tbody", ...axis("truth").map(line)));
  oneTabStop(matrix);
  return [element("p.about", note), pointed, scrolling(matrix)];
}

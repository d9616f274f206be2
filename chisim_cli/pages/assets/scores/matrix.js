// The confusion matrix. Every mistake is in some cell.
import { data } from "../parts/data.js";
import { button, counted, element, number } from "../parts/elements.js";
import { oneTabStop } from "../parts/presses.js";
import { headerCell } from "../parts/table.js";
import { NO_CLASS, OTHERS, hasTexts, headingOf, isRight, nameOf, openCell, openClass } from "./mistakes.js";

const PAPER = 660; // pixels across
const WITHOUT_CLASS = { row: "(labels added)", col: "(labels missed)" };

function cellButton(model, cell, largest, pointed) {
  const ownClass = [cell.truth, cell.given].find((position) => position >= 0);
  const made = button(() => {
    if (hasTexts) openCell(cell);
    else if (ownClass !== undefined) openClass(model, ownClass);
  }, number(cell.count));
  made.style.background = `hsl(${isRight(cell) ? 212 : 18} 75% ${95 - 30 * Math.sqrt(cell.count / largest)}%)`;
  made.title = `${headingOf(cell)}: ${counted(cell.count, "document")}`;
  made.setAttribute("aria-label", made.title);
  made.onfocus = made.onmouseenter = () => (pointed.textContent = made.title);
  return made;
}

// A row's name wraps, but a column's may be cut. Numbers then say which row has it whole.
function nameCell(position, scope, shown) {
  const name = data.multilabel && position === NO_CLASS ? WITHOUT_CLASS[scope] : nameOf(position);
  const pieces = scope === "row" ? name.split(/(?<=[_/.])/).flatMap((piece) => [piece, element("wbr")]) : [name];
  const label = Object.assign(element("span", ...pieces), { title: name });
  if (position >= 0) label.dataset.number = shown.indexOf(position) + 1;
  return headerCell(label, scope);
}

// The names stay in view as it scrolls, so the focus must keep clear of them.
function scrolling(matrix) {
  const box = Object.assign(element("div.scrolls", matrix), { tabIndex: -1 });
  const isCut = (name) => name.scrollHeight > name.clientHeight;
  new ResizeObserver(() => {
    requestAnimationFrame(() => matrix.classList.toggle("numbered", [...matrix.tHead.querySelectorAll("span")].some(isCut)));
    const corner = matrix.rows[0].cells[0];
    box.style.scrollPadding = `${corner.offsetHeight + 2}px 2px 2px ${corner.offsetWidth + 2}px`;
  }).observe(matrix);
  const width = 270 + 36 * matrix.rows[0].cells.length;
  matrix.style.setProperty("--to-fit-paper", Math.min(1, PAPER / width));
  return box;
}

export function matrixOf({ model, shown, cells, notes }) {
  const axis = (side) => [NO_CLASS, ...shown, OTHERS].filter((x) => x >= 0 || cells.some((cell) => cell[side] === x));
  const columns = axis("given");
  const pointed = element("p.about.pointed", "The arrow keys move, and Enter opens a cell.");

  function line(truth) {
    const own = cells.filter((cell) => cell.truth === truth);
    const largest = Math.max(...own.map((cell) => cell.count));
    const boxes = columns.map(() => element("td"));
    for (const cell of own) boxes[columns.indexOf(cell.given)].append(cellButton(model, cell, largest, pointed));
    return element("tr", nameCell(truth, "row", shown), ...boxes);
  }

  const head = element("thead", element("tr", element("td"), ...columns.map((given) => nameCell(given, "col", shown))));
  const matrix = element("table.matrix", head, element("tbody", ...axis("truth").map(line)));
  oneTabStop(matrix);
  // What changes with the pointer comes last, or a touch would move the matrix before it became a click.
  return [element("p.about", notes.join(" ")), scrolling(matrix), pointed];
}

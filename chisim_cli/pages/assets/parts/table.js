// A table that is never wider than the page: on a phone each row becomes a small card.
import { element } from "../parts/elements.js";
import { paged } from "../parts/paging.js";
import { oneTabStop } from "../parts/presses.js";

const MOST_SIDE_BY_SIDE = 3; // columns, on a phone
const FIGURE = /^[+-]?\d.{0,24}$/; // such as 1,558 of 2,744, or +13.6 (+12.3 to +15.0)

// Cells are texts or elements. Returns the table, and with `isPaged` its button for more rows.
export function table(header, rows, { isPaged = false } = {}) {
  const body = element("tbody");
  const head = element("thead", element("tr", ...header.map((name) => headerCell(name, "col"))));
  const made = element("table.figures", head, body);
  made.classList.toggle("wide", header.length > MOST_SIDE_BY_SIDE);

  function line([first, ...others]) {
    const name = headerCell(first, "row");
    name.setAttribute("data-column", header[0]);
    name.classList.toggle("figure", FIGURE.test(name.textContent)); // unlike a name, it needs its heading on a card
    return element("tr", name, ...others.map((content, i) => dataCell(content, header[i + 1])));
  }

  if (isPaged) return [made, paged(body, rows, line)];
  body.append(...rows.map(line));
  oneTabStop(made);
  return [made];
}

function dataCell(content, column) {
  const cell = element("td", content);
  cell.setAttribute("data-column", column);
  if (FIGURE.test(cell.textContent)) cell.style.whiteSpace = "nowrap";
  return cell;
}

export const headerCell = (content, scope) => Object.assign(element("th", content), { scope });

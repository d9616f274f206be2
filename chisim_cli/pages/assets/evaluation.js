function tableOf({ title, header, rows, notes }) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const body = element("tbody", "", ...rows.map((cells) => line("td", cells)));
  const table = element("table", "", element("thead", "", line("th", header)), body);
  return [element("h2", "", title), element("div", "scrolls", table), element("p", "about", notes.join(" "))];
}

function card(row) {
  const { name, text, label, answers } = data.documents[row];
  const body = element("p", "text", text);
  body.dir = "auto";
  const about = element("p", "about", [`labelled ${label}`, ...answers].join(" · "));
  return element("article", "", element("b", "", name), about, body);
}

function openDocuments(heading, rows, count) {
  byId("heading").textContent = `${heading}: ${number(count)} document${count === 1 ? "" : "s"}`;
  byId("documents").replaceChildren(...rows.map(card));
  byId("left-out").textContent = rows.length < count ? `These are the first ${number(rows.length)}.` : "";
  byId("reader").showModal();
  byId("reader").scrollTop = 0;
}

function cellButton(cell, classes, rowTotal) {
  const isRight = cell.row === cell.column;
  const heading = isRight ? `${classes[cell.row]}, right` : `${classes[cell.row]}, taken for ${classes[cell.column]}`;
  const button = element(cell.documents.length ? "button" : "div", "count", number(cell.count));
  const lightness = 95 - 35 * Math.sqrt(cell.count / rowTotal);
  button.style.background = `hsl(${isRight ? 212 : 18} 75% ${lightness}%)`;
  button.title = heading;
  button.setAttribute("aria-label", `${heading}: ${cell.count}`);
  if (cell.documents.length) button.onclick = () => openDocuments(heading, cell.documents, cell.count);
  return button;
}

function matrixOf({ title, classes, cells, note }) {
  const totals = classes.map(() => 0);
  for (const cell of cells) totals[cell.row] += cell.count;
  const grid = classes.map(() => classes.map(() => element("td", "")));
  for (const cell of cells) grid[cell.row][cell.column].append(cellButton(cell, classes, totals[cell.row]));
  const names = classes.map((name) => element("th", "", element("span", "", name)));
  const head = element("thead", "", element("tr", "", element("th", ""), ...names));
  const lines = classes.map((name, row) => element("tr", "", element("th", "", name), ...grid[row]));
  const table = element("table", "matrix", head, element("tbody", "", ...lines));
  return [element("h2", "", title), element("p", "about", note), element("div", "scrolls", table)];
}

function pictureOf({ title, source, description }) {
  const picture = Object.assign(element("img", ""), { src: source, alt: description });
  return [element("h2", "", title), element("p", "about", description), picture];
}

function changesOf({ title, documents, count }) {
  const button = element("button", "changes", `Read the ${number(count)} on which the models differ`);
  button.onclick = () => openDocuments(title, documents, count);
  return [element("h2", "", title), button];
}

const BUILDERS = { table: tableOf, matrix: matrixOf, picture: pictureOf, changes: changesOf };
byId("notice").textContent = data.notice;
byId("report").append(...data.sections.flatMap((section) => BUILDERS[section.kind](section)));

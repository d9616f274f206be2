// Each section that scores.py has made, by its `kind`.
import { data } from "../parts/data.js";
import { button, byId, element, number } from "../parts/elements.js";
import { table } from "../parts/table.js";
import { calibrationOf } from "./calibration.js";
import { matrixOf } from "./matrix.js";
import { classLink, openDocuments } from "./mistakes.js";

// In a table about one model, each row begins with a class, which opens its mistakes.
function tableOf({ header, rows, notes, model }) {
  const linked = ([name, ...others]) => [classLink(model, name), ...others];
  const hint = model === undefined ? [] : ["A class opens its mistakes; the arrow keys move."];
  return [...table(header, hint.length ? rows.map(linked) : rows), element("p.about", [...notes, ...hint].join(" "))];
}

function changesOf({ title, documents }) {
  return [button(() => openDocuments(title, documents), `Read the ${number(documents.length)} on which the models differ`)];
}

const BUILDERS = { table: tableOf, matrix: matrixOf, calibration: calibrationOf, changes: changesOf };
for (const section of data.sections) {
  byId("report").append(element("section", element("h2", section.title), ...BUILDERS[section.kind](section)));
}

// Each section that scores.py has made, by its `kind`, and a link to each.
import { data } from "../parts/data.js";
import { byId, element } from "../parts/elements.js";
import { calibrationOf } from "./calibration.js";
import { matrixOf } from "./matrix.js";
import { classesOf, confusionsOf, mistakesOf, pairedOf, tableOf } from "./tables.js";

const BUILDERS = {
  table: tableOf,
  paired: pairedOf,
  classes: classesOf,
  mistakes: mistakesOf,
  confusions: confusionsOf,
  matrix: matrixOf,
  calibration: calibrationOf,
};
const hasSeveralModels = Object.keys(data.cells).length > 1;

data.sections.forEach((section, i) => {
  const id = `section-${i + 1}`;
  const heading = element("h2", section.title);
  if (hasSeveralModels && section.model) heading.append(" ", element("small", section.model));
  if (hasSeveralModels && section.model !== data.sections[i - 1]?.model) {
    byId("contents").append(element("p.about", section.model ?? "All models"));
  }
  byId("contents").append(Object.assign(element("a", section.title), { href: `#${id}` }));
  const made = Object.assign(element("section", heading, ...BUILDERS[section.kind](section)), { id });
  made.dataset.kind = section.kind;
  byId("report").append(made);
});

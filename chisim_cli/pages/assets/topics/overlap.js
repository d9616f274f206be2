// The pairs of classes that share documents.
import { data } from "../parts/data.js";
import { button, byId, counted, element, number } from "../parts/elements.js";
import { oneTabStop } from "../parts/presses.js";
import { table } from "../parts/table.js";
import { classes, classesAround, idOf, labelOf, topicName } from "./edits.js";

function sharedSizes() {
  const sizes = new Map();
  for (const [leaves, size] of data.combinations) {
    const around = classesAround(leaves);
    const ids = classes().filter((own) => around.includes(own)).map(idOf);
    const pairs = ids.flatMap((first, i) => ids.slice(i + 1).map((second) => `${first} ${second}`));
    for (const pair of pairs) sizes.set(pair, (sizes.get(pair) ?? 0) + size);
  }
  return [...sizes].sort((a, b) => b[1] - a[1]);
}

export function drawOverlap(go) {
  const rows = sharedSizes().map(([pair, size]) => {
    const topics = pair.split(" ");
    const open = button(() => go({ topics }), number(size));
    open.setAttribute("aria-label", `${counted(size, "document")} in ${topics.map(labelOf).join(" and ")}`);
    return [...topics.map(topicName), open];
  });
  const parts = rows.length ? table(["Topic", "and", "Both"], rows, { isPaged: true }) : [element("p", "No document is in two topics.")];
  if (rows.length) oneTabStop(parts[0]);
  byId("overlap").replaceChildren(...parts);
}

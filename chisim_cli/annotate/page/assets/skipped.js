// Going through the skipped documents again, once each.
import { ask, complain, now, open } from "./session.js";

let waiting = [];

export const skippedDocuments = () => ask("skipped").then(({ found }) => found);

export function revisit() {
  return skippedDocuments().then((found) => {
    waiting = found.map(({ row }) => row);
    return open(waiting[0]);
  }, complain);
}

// The row to show after the present one, if it is on that round.
export function nextSkipped() {
  const at = waiting.indexOf(now.question.row);
  if (at < 0 || at === waiting.length - 1) waiting = [];
  return waiting[at + 1];
}

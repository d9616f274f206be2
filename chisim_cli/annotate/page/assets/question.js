// The document, and the labeller's remark on it.
import { shown } from "./parts/card.js";
import { byId, counted, element, shortened } from "./parts/elements.js";
import { termOf } from "./parts/search.js";
import { ask, complain, listen, now, tell } from "./session.js";
import { revisit } from "./skipped.js";

const LONGEST_NAME = 30; // characters of a document's name in a message
let shownRow;
let savedRemark; // as the server has it, in JSON

export const toText = () => byId("text").focus({ preventScroll: true });
const remark = () => ({ is_unsure: byId("unsure").checked, note: byId("note").value.trim() });
export const unsavedRemark = () => (JSON.stringify(remark()) === savedRemark ? undefined : remark());

function confirmRemark({ is_unsure, note }) {
  const what = [is_unsure && "“unsure”", note && "the note"].filter(Boolean).join(" and ") || "no doubt or note";
  tell(`Saved: ${what} for document ${shortened(now.question.name, LONGEST_NAME)}.`);
}

// A remark is saved by itself, so it needs no answer and outlasts an Undo.
function saveRemark() {
  const [row, changed] = [shownRow, unsavedRemark()];
  if (row === undefined || !changed) return;
  ask("remark", { row, remark: changed }).then(() => {
    if (row !== shownRow) return; // the message is about the answer by now
    savedRemark = JSON.stringify(changed);
    if (!unsavedRemark()) confirmRemark(changed);
  }, complain);
}

export function beginNote() {
  byId("unsure").checked = true;
  byId("note").focus();
  saveRemark();
}

// A text that does not fit gets smaller type, so that more of it is in view.
function fitText() {
  const text = byId("text");
  text.classList.remove("long");
  text.classList.toggle("long", text.scrollHeight > text.clientHeight);
}

function showEnd() {
  const { skipped } = now.status;
  byId("name").textContent = skipped ? "No new document is left" : "No document is left to label";
  byId("revisit").textContent = `Go through the ${counted(skipped, "skipped document")}`;
  if (skipped) byId("revisit").focus();
}

listen("state", () => {
  const { question, status } = now;
  byId("check").hidden = !question?.isPlanned;
  byId("check").textContent = `${question?.isCheck ? "Drawn at random" : "It may yet be drawn"}, so nothing is suggested.`;
  byId("revisit").hidden = question || !status.skipped;
  byId("text").hidden = byId("asking").hidden = byId("remark").hidden = byId("skip").hidden = !question;
  const columns = question?.columns ?? [];
  byId("columns").replaceChildren(...columns.map(([name, cell]) => element("div", element("dt", name), element("dd", cell))));
  byId("columns").hidden = !columns.length;
  byId("text").replaceChildren(...(question ? shown(question.text, question.dimmed, question.words.flatMap(termOf)) : []));
  requestAnimationFrame(fitText); // once the classes have taken their room
  if (!question) showEnd();
  else byId("name").textContent = `Document ${question.name}${question.isSkipped ? ", skipped before" : ""}`;

  byId("unlabel").hidden = !question || !(question.labels.length || question.fitsNone);

  if (question?.row !== shownRow) saveRemark();
  if (question && question.row !== shownRow) {
    byId("unsure").checked = question.remark.is_unsure;
    byId("note").value = question.remark.note;
    savedRemark = JSON.stringify(remark());
    byId("text").scrollTop = 0;
    scrollTo(0, 0);
  }
  shownRow = question?.row;
});

byId("revisit").onclick = () => revisit().then(toText);
byId("unsure").onchange = byId("note").onchange = saveRemark;
addEventListener("pagehide", saveRemark);
byId("note").onkeydown = (event) => {
  if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) toText();
};

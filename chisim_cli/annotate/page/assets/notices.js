// What the labeller should know before going on. Each notice stands above the document until it is closed.
import { editClass } from "./class-editor.js";
import { openDialog } from "./parts/dialog.js";
import { button, byId, counted, element } from "./parts/elements.js";
import { toText } from "./question.js";
import { listen, now } from "./session.js";

const closed = new Set(); // their texts
let shownTexts;

function goTo(id) {
  byId(id).scrollIntoView();
  byId(id).querySelector("button")?.focus({ preventScroll: true });
}

// Each is a text and any buttons.
function currentNotices() {
  const { notices, unlisted, conflicts, strays } = now.status;
  const all = notices.toReversed().map((text) => [text]); // the latest first
  for (const name of unlisted) {
    const edit = button(() => editClass(now.status.classes.find((own) => own.name === name)), "Rename or merge it");
    all.push([`The class “${name}” has left the classes file, but keeps its labels.`, edit]);
  }
  if (conflicts.length) {
    const decide = button(() => goTo("conflicts-part"), "Decide");
    all.push([`The labelled file and this page differ on ${counted(conflicts.length, "document")}.`, decide]);
  }
  if (strays.length) {
    const show = button(() => goTo("strays-part"), "Show");
    all.push([`The input no longer has the text of ${counted(strays.length, "answer")}.`, show]);
  }
  return all.filter(([text]) => !closed.has(text));
}

// Only its first line takes room from the document.
function notice([text, ...buttons]) {
  const [summary, ...details] = text.split("\n");
  const showDetails = () => openDialog(summary, ...details.map((line) => element("p", line))).addEventListener("close", toText);
  if (details.length) buttons.push(button(showDetails, "Details"));

  function close() {
    closed.add(text);
    showNotices();
    toText();
  }
  return element("div.notice", element("p", summary), element("div.actions", ...buttons, button(close, "Close")));
}

// The status comes often. Unchanged notices are left alone, or they would be read aloud each time.
function showNotices() {
  const notices = currentNotices();
  const texts = String(notices.map(([text]) => text));
  if (texts !== shownTexts) byId("notices").replaceChildren(...notices.map(notice));
  shownTexts = texts;
}

listen("status", showNotices);

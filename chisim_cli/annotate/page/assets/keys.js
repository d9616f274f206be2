// The keys and buttons that answer.
import { answer, answers, choose, currentShortcuts, firstBelow, isRetired, leaveTyping, nameForEnter, saveTicked, showChoices, startTyping, typedName } from "./choices.js";
import { Digits } from "./digits.js";
import { byId } from "./parts/elements.js";
import { Presses } from "./parts/presses.js";
import { beginNote, toText } from "./question.js";
import { change, complain, listen, now } from "./session.js";

const PAGE_KEY = /^(\d|[/?]|ArrowLeft|ArrowRight)$/;
const undos = new Presses(); // apart from the answers, since Undo may follow one at once
let digitsBeforeNote = "";
const skip = (event) => answers.isRepeat(event) || answer([]);
const sayNoneApplies = (event) => answers.isRepeat(event) || answer([], true);

function undo(event) {
  if (now.status.lastStep === null || undos.isRepeat(event)) return;
  answers.count(event);
  change("undo", { position: now.status.lastStep }, now.question?.row);
}

// Gives the digits' classes, and says whether they are an answer to one document.
function chooseByDigits(pressed) {
  const byDigit = currentShortcuts();
  const distinct = [...new Set(pressed)]; // a key that was pressed twice counts once
  const isAnswer = distinct.every((digit) => byDigit.has(digit)) && (distinct.length === 1 || now.status.multilabel);
  if (isAnswer) for (const digit of distinct) choose(byDigit.get(digit));
  return isAnswer;
}

const digits = new Digits((pressed) => {
  if (chooseByDigits(pressed)) return;
  const advice = now.status.multilabel ? "Press only digits that stand beside a class." : "Press one, and wait for the next document.";
  const problem = isRetired(pressed) ? `Not saved: the class that had the digit ${pressed} is gone.` : `The digits ${pressed} gave no class. ${advice}`;
  complain(new Error(problem));
});

function pressDigit(event) {
  const isShortcut = !byId("typed").value && (currentShortcuts().has(event.key) || isRetired(event.key));
  if (!digits.isWaiting && !isShortcut) return byId("typed").focus();
  if (digits.isWaiting || now.status.multilabel || !(now.isSaving || answers.isRepeat(event))) digits.add(event.key);
}

function pressEnter(event) {
  event.preventDefault();
  const pressed = digits.take();
  if (!chooseByDigits(pressed) && pressed) startTyping(pressed); // a name such as 2024
  if (typedName()) choose(nameForEnter());
  else if (now.status.multilabel && event.shiftKey) sayNoneApplies(event);
  else if (now.status.multilabel) saveTicked();
}

function moveFocus(event, target) {
  event.preventDefault();
  target?.focus();
}

// An empty field for a class gives the page's keys back. A phone has no such keys, only letters.
function isForField({ key, target }) {
  const givesBack = target === byId("typed") && !target.value && !matchMedia("(pointer: coarse)").matches;
  return target.closest("input:not([type=checkbox]), dialog") && !(givesBack && PAGE_KEY.test(key));
}

document.onkeydown = (event) => {
  const { key, target } = event;
  const isChord = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  if (!now.status || isChord || event.repeat || isForField(event)) return;
  if (target === byId("typed")) toText();
  const isCharacter = [...key].length === 1 || key === "Dead";
  if (/^\d$/.test(key)) now.question && pressDigit(event);
  else if (digits.isWaiting && isCharacter && key !== "?") startTyping(digits.take());
  else if (digits.isWaiting && ["ArrowLeft", "Escape", "Backspace"].includes(key)) digits.take();
  else if (key === "/") {
    moveFocus(event, byId("query"));
    byId("query").select();
  } else if (key === "?") {
    event.preventDefault();
    // A digit that was just pressed is an answer to this document, so it waits for the note.
    digitsBeforeNote = digits.take();
    beginNote();
  } else if (isCharacter && key !== " ") byId("typed").focus();
  else if (key === "ArrowLeft") undo(event);
  else if (key === "ArrowRight") digits.isWaiting ? digits.settleNow() : skip(event);
  else if (key === "Enter" && (digits.isWaiting || !target.closest("button, summary"))) pressEnter(event);
};

// What the mouse has clicked must not keep the focus, or Enter would click it again and not save.
document.onclick = ({ detail, target }) => {
  if (detail && target.closest("button, summary") && !document.querySelector("dialog[open]")) toText();
};

byId("typed").oninput = showChoices;
byId("typed").onkeydown = (event) => {
  if (event.isComposing) return;
  if (event.key === "Escape") leaveTyping();
  if (event.key === "ArrowDown") moveFocus(event, firstBelow());
  if (event.key === "Enter" && !now.isSaving) {
    if (typedName() && !now.status.multilabel) answers.count(event);
    pressEnter(event);
  }
};

byId("choices").onkeydown = (event) => {
  if (event.key === "ArrowDown") moveFocus(event, event.target.nextSibling);
  if (event.key === "ArrowUp") moveFocus(event, event.target.previousSibling ?? byId("typed"));
};

byId("note").addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  if (digitsBeforeNote) digits.settle(digitsBeforeNote);
  digitsBeforeNote = "";
});

byId("unlabel").onclick = () => change("unlabel", { row: now.question.row }, now.question.row);
byId("undo").onclick = undo;
byId("skip").onclick = skip;
byId("none").onclick = sayNoneApplies;
byId("confirm").onclick = saveTicked;
listen("state", () => {
  digits.take();
  digitsBeforeNote = "";
});

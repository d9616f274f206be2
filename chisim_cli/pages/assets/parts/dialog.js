// A dialog over the page. Escape or Back closes it, and the focus goes back to where it was.
import { button, element, withClass } from "../parts/elements.js";

const openDialogs = () => [...document.querySelectorAll("dialog[open]")];
const depthInHistory = () => history.state?.dialogs ?? 0;
let isGoingBack = false; // which takes the browser a while, and meanwhile dialogs may open and close

// Each open dialog is a step in the history, so that Back undoes that step and stays on the page.
function updateHistory() {
  if (isGoingBack) return;
  const [depth, wanted] = [depthInHistory(), openDialogs().length];
  for (let dialogs = depth + 1; dialogs <= wanted; dialogs++) history.pushState({ ...history.state, dialogs }, "");
  isGoingBack = depth > wanted;
  if (isGoingBack) history.go(wanted - depth);
}

addEventListener("popstate", () => {
  if (isGoingBack) {
    isGoingBack = false;
    updateHistory();
  } else {
    for (const dialog of openDialogs().slice(depthInHistory()).reverse()) dialog.close();
  }
});

// Going back to an address that names a section would take the focus from what opened the dialog.
function dropSectionFromAddress() {
  if (document.querySelector(":target")) history.replaceState(history.state, "", location.href.split("#")[0]);
}

export function openDialog(title, ...children) {
  const close = withClass("close", button(() => dialog.close(), "Close"));
  const dialog = element("dialog", element("div.title", element("h2", title), close), ...children);
  dialog.setAttribute("aria-label", title);
  dialog.addEventListener("close", () => dialog.remove());
  dialog.addEventListener("close", updateHistory);
  document.body.append(dialog);
  dialog.showModal();
  dropSectionFromAddress();
  updateHistory();
  return dialog;
}

// An input with its label.
export function field(label, properties) {
  const input = Object.assign(element("input"), { dir: "auto", ...properties });
  return [element("label.field", label, input), input];
}

// Choosing changes nothing, since an arrow key chooses too. The button acts.
export function menuWithButton(prompt, names, verb, act) {
  const menu = element("select", ...[prompt, ...names].map((name) => new Option(name)));
  const confirm = button((event) => act(menu.selectedIndex - 1, event), verb);
  menu.setAttribute("aria-label", prompt);
  menu.onchange = () => (confirm.disabled = !menu.selectedIndex);
  confirm.disabled = true;
  return element("span.menu", menu, confirm);
}

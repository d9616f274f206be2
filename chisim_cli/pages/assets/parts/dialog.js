// A dialog over the page. Escape or Back closes it, and the focus goes back to where it was.
import { button, element, withClass } from "../parts/elements.js";

const depthInHistory = () => history.state?.dialogs ?? 0;

// Each open dialog is a step in the history, so that Back undoes that step and stays on the page.
function closeOnBack(dialog) {
  const depth = depthInHistory() + 1;
  const closeIfLeft = () => depthInHistory() < depth && dialog.close();
  history.pushState({ ...history.state, dialogs: depth }, "");
  addEventListener("popstate", closeIfLeft);
  dialog.addEventListener("close", () => {
    removeEventListener("popstate", closeIfLeft);
    if (depthInHistory() >= depth) history.back();
  });
}

export function openDialog(title, ...children) {
  const close = withClass("close", button(() => dialog.close(), "Close"));
  const dialog = element("dialog", element("div.title", element("h2", title), close), ...children);
  dialog.setAttribute("aria-label", title);
  dialog.addEventListener("close", () => dialog.remove());
  closeOnBack(dialog);
  document.body.append(dialog);
  dialog.showModal();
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

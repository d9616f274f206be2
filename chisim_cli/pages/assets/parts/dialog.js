// A dialog over the page. Escape closes it, and the focus goes back to where it was.
import { button, element, withClass } from "../parts/elements.js";

export function openDialog(title, ...children) {
  const close = withClass("close", button(() => dialog.close(), "Close"));
  const dialog = element("dialog", element("div.title", element("h2", title), close), ...children);
  dialog.setAttribute("aria-label", title);
  dialog.addEventListener("close", () => dialog.remove());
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

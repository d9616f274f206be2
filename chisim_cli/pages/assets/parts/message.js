// What has just happened. It has a place of its own in the page, so it covers nothing.
import { element } from "../parts/elements.js";

export function messageBox() {
  const box = element("p.message");
  box.setAttribute("role", "status");
  return box;
}

export function say(box, text, isProblem = false) {
  box.textContent = text;
  box.classList.toggle("problem", isProblem);
}

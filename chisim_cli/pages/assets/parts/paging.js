// A long list comes a page at a time. What is shown already stays as it is.
import { button, number, withClass } from "../parts/elements.js";

export const PAGE = 30;

// Fills the container with `render(item)`, and returns the button that adds more.
export function paged(container, items, render, shownAtFirst = PAGE) {
  const more = withClass("more", button(() => focus(add(PAGE))));
  let shown = 0;

  function add(count) {
    const added = items.slice(shown, shown + count).map(render);
    container.append(...added);
    shown += added.length;
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    more.hidden = shown === items.length;
    return added[0];
  }

  function focus(first) {
    first.tabIndex = -1;
    first.focus({ preventScroll: true });
  }

  container.replaceChildren();
  add(shownAtFirst);
  return more;
}

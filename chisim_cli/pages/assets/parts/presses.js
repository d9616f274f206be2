// What a key or a click is taken to mean.
const BOUNCE_MS = 250; // a second press so soon is a slip: nobody has seen what the first one did
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// It tells the second half of a double click, or of a key pressed twice, from a press that is meant.
export class Presses {
  #last = -Infinity;

  count(event) {
    this.#last = event.timeStamp;
  }

  isRepeat(event) {
    if (event.detail > 1 || event.timeStamp - this.#last < BOUNCE_MS) return true;
    this.count(event);
    return false;
  }
}

// [right, down] for an arrow key, which then doesn't scroll. Alt and an arrow stay Back and Forward.
export function stepOf(event) {
  const step = event.altKey ? undefined : STEPS[event.key];
  if (step) event.preventDefault();
  return step;
}

// The buttons of a table become one Tab stop, in which the arrow keys move.
// Rows may be added later, if the focus then goes to one of them.
export function oneTabStop(table) {
  const buttonsOf = (part) => [...part.querySelectorAll("button")];
  const columnOf = (own) => own.closest("td, th").cellIndex;
  let current;

  function stopAt(own) {
    current = own ?? current;
    for (const other of table.querySelectorAll('button:not([tabindex="-1"])')) other.tabIndex = -1;
    if (current) current.tabIndex = 0;
  }

  stopAt(table.querySelector("button"));
  table.addEventListener("focusin", ({ target }) => stopAt(target.closest("button") ?? target.querySelector("button")));

  table.addEventListener("keydown", (event) => {
    const [right, down] = stepOf(event) ?? [0, 0];
    const rows = [...table.rows].map(buttonsOf).filter((row) => row.length);
    const at = rows.findIndex((row) => row.includes(current));
    const distance = (own) => Math.abs(columnOf(own) - columnOf(current));
    let next;
    if (right) next = rows[at][rows[at].indexOf(current) + right];
    if (down) next = rows[at + down]?.toSorted((a, b) => distance(a) - distance(b))[0];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

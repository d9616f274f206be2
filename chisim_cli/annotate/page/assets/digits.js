// A digit is a shortcut to a class, but may also begin a name. Only the next key can tell.
const WAIT_MS = 400;
export const KEYS = [..."1234567890"];

// Each digit's class. `proposed` has a name, or nothing, for each of the KEYS.
export function shortcuts(proposed, allNames) {
  const beginning = (digit) => allNames.filter((name) => name.startsWith(digit));
  if (allNames.some((name) => /^\d+$/.test(name))) {
    // Where classes are numbers, a digit means itself.
    const isWhole = (digit) => allNames.includes(digit) && beginning(digit).length === 1;
    return new Map(KEYS.filter(isWhole).map((digit) => [digit, digit]));
  }
  const pairs = KEYS.map((digit, i) => [digit, proposed[i]]);
  return new Map(pairs.filter(([digit, name]) => name && !beginning(digit).length));
}

// Digits that have been pressed. `settle` gets them once no further key has come.
export class Digits {
  #pressed = "";
  #timer = null;

  constructor(settle) {
    this.settle = settle;
  }

  get isWaiting() {
    return this.#pressed !== "";
  }

  add(digit) {
    this.#pressed = this.take() + digit;
    this.#timer = setTimeout(() => this.settleNow(), WAIT_MS);
  }

  settleNow() {
    if (this.isWaiting) this.settle(this.take());
  }

  take() {
    const pressed = this.#pressed;
    clearTimeout(this.#timer);
    this.#pressed = "";
    return pressed;
  }
}

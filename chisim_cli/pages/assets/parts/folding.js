// The form in which a text and a query are compared: in lower case, and with each letter taken
// apart into a plain one and its marks. pages/search.py does the same for the labelling server.
const STROKE = "\u0335"; // stands for what sets ł, ø or đ apart, so that it counts as an accent
const APOSTROPHES = /[’‘ʼ`´]/g;
// Latin letters and digits beyond ASCII, and what has another form, such as ς or a full-width comma.
const UNUSUAL = /[[\p{sc=Latin}\p{Nd}[\p{L}&&\p{Changes_When_NFKC_Casefolded}]\uff01-\uffee]--\p{ASCII}]/gv;

// In English, the collation is Unicode's own. It knows that ł is an l, and that œ is o and e.
const collator = new Intl.Collator("en", { sensitivity: "base" });
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const SPELLINGS = [..."0123456789", ...LETTERS, ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second))];

function plainSpelling(character) {
  const usual = character.normalize("NFKD").toUpperCase().toLowerCase();
  const plain = SPELLINGS.find((spelling) => collator.compare(spelling, usual) === 0) ?? usual;
  return plain !== usual && LETTERS.includes(plain) ? plain + STROKE : plain;
}

function remembering(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const plainSpellingOf = remembering(plainSpelling);

// A text is folded once, however often it is searched.
export const folded = remembering((text) => {
  const plain = text.normalize("NFD").toLowerCase().replace(APOSTROPHES, "'").replace(UNUSUAL, plainSpellingOf);
  // Turkish İ is a capital i, and to the collation й is a letter of its own.
  return plain.replaceAll("i\u0307", "i").replaceAll("и\u0306", "й");
});

// For each place in the folded text, the [start, end] of the letter and marks that it came from.
export function origins(text) {
  const spans = [];
  for (const { 0: letter, index } of text.matchAll(/.\p{M}*/gsu)) {
    spans.push(...Array(folded(letter).length).fill([index, index + letter.length]));
  }
  return spans;
}

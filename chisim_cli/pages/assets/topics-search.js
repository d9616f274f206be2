// Searching for words and phrases in any script. A query becomes patterns that match the texts
// as they are written, so a match can be marked exactly.
const UNSPACED = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const WORD_LETTER = new RegExp(`(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}]`, "u");
const APOSTROPHES = "'’‘ʼ`´";

// Accents don't count in Latin and Greek. In other scripts a mark makes another letter.
const withoutAccent = (letter) =>
  /[\p{sc=Latin}\p{sc=Greek}ё]/u.test(letter) ? letter.normalize("NFD")[0] : letter;

const VARIANTS = { i: "ıİ", "'": APOSTROPHES };
for (let code = 0xc0; code < 0x2000; code++) {
  const letter = String.fromCharCode(code), base = withoutAccent(letter);
  if (base !== letter) VARIANTS[base] = (VARIANTS[base] ?? "") + letter;
}

function letterPattern(letter) {
  if (letter === "ss") return "(?:ss|ß)";
  if (/\s/.test(letter)) return "[^\\p{L}\\p{N}]+";
  const vowelSigns = /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(letter) ? "\\p{Mn}*" : "";
  return `[\\u{${letter.codePointAt(0).toString(16)}}${VARIANTS[letter] ?? ""}]${vowelSigns}`;
}

function termOf(typed) {
  const folded = [...typed.replace(/\*$/, "").trim().normalize("NFC").replaceAll("İ", "i").toLowerCase()]
    .map((letter) => (APOSTROPHES.includes(letter) ? "'" : withoutAccent(letter)))
    .join("").replaceAll("ß", "ss").replaceAll("ı", "i");
  const letters = folded.match(/ss|\s+|./gu);
  if (!letters) return [];
  // Korean writes its particles as part of the word.
  const mayGoOn = typed.endsWith("*") || !WORD_LETTER.test(letters.at(-1)) || /\p{sc=Hangul}/u.test(letters.at(-1));
  const end = mayGoOn ? "(?!\\p{Mn})" : `(?!${WORD_LETTER.source})`;
  return [{ pattern: new RegExp(letters.map(letterPattern).join("") + end, "giu"), beginsWord: WORD_LETTER.test(letters[0]) }];
}

function termsOf(query) {
  const parts = query.replace(/[“”„«»「」]/g, '"').matchAll(/"([^"]*)"?|[^\s"]+/g);
  return [...parts].flatMap((part) => termOf(part[1] ?? part[0]));
}

// The first [start, end] at or after `from`, or null.
function nextMatch(text, { pattern, beginsWord }, from = 0) {
  pattern.lastIndex = from;
  for (let found; (found = pattern.exec(text)); ) {
    if (!beginsWord || !WORD_LETTER.test(text[found.index - 1] ?? "")) return [found.index, pattern.lastIndex];
    pattern.lastIndex = found.index + (text.codePointAt(found.index) > 0xffff ? 2 : 1);
  }
  return null;
}

// The part of the text from `start` to `end`, as strings and marks.
function marked(text, terms, start = 0, end = text.length) {
  const parts = [];
  while (start < end) {
    const [first] = terms.map((term) => nextMatch(text, term, start)).filter(Boolean).sort((a, b) => a[0] - b[0]);
    if (!first || first[0] >= end) break;
    parts.push(text.slice(start, first[0]), element("mark", "", text.slice(...first)));
    start = first[1];
  }
  return [...parts, text.slice(start, Math.max(start, end))];
}

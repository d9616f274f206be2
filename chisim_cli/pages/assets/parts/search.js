// Searching for words and phrases in any script. A query becomes patterns that match the texts
// as they are written, so a match can be marked exactly.
import { element } from "../parts/elements.js";

const UNSPACED = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const WORD_LETTER = new RegExp(`(?!${UNSPACED.source})[\\p{L}\\p{N}\\p{M}]`, "u");
const OTHER_WIDTHS = /[\uff01-\uffee]+/g; // East Asian forms of digits, Latin letters and katakana
const APOSTROPHES = "'’‘ʼ`´";
const AROUND_A_WORD = /^[([{'¿¡]+|[.,;:!?…)\]}'。、،؟]+$/g;

// What else a typed letter finds. One without an accent finds those with one, but not the reverse.
const VARIANTS = { i: "ıİ", "'": APOSTROPHES };

function addVariants(first, last, plain) {
  for (let code = first; code <= last; code++) {
    const letter = String.fromCharCode(code);
    const base = plain(letter);
    if (base !== letter) VARIANTS[base] = (VARIANTS[base] ?? "") + letter;
  }
}

// In other scripts than these a mark makes another letter.
addVariants(0xc0, 0x1fff, (x) => (/[\p{sc=Latin}\p{sc=Greek}ё]/u.test(x) ? x.normalize("NFD")[0] : x));
addVariants(0xff01, 0xff9f, (x) => x.normalize("NFKC"));

function letterPattern(letter) {
  if (letter === "ss") return `(?:${letterPattern("s").repeat(2)}|ß)`;
  const itself = `[\\u{${letter.codePointAt(0).toString(16)}}${VARIANTS[letter] ?? ""}]`;
  if (/[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(letter)) return `${itself}\\p{Mn}*`; // vowel signs
  const halves = [...letter.normalize("NFD")].map((half) => VARIANTS[half]);
  const isVoicedKatakana = /\p{sc=Katakana}/u.test(letter) && halves.length > 1 && halves.every(Boolean);
  return isVoicedKatakana ? `(?:${itself}|${halves.join("")})` : itself;
}

// Beside a script that is written without spaces, a space may be there or not.
function patternAt(letter, i, letters) {
  const touchesUnspaced = (...others) => others.some((other) => UNSPACED.test(other ?? ""));
  if (/\s/.test(letter)) return `[^\\p{L}\\p{N}]${touchesUnspaced(letters[i - 1], letters[i + 1]) ? "*" : "+"}`;
  const mayFollowSpace = i > 0 && touchesUnspaced(letters[i - 1], letter);
  return (mayFollowSpace ? "\\s?" : "") + letterPattern(letter);
}

function folded(typed) {
  const lower = typed.replaceAll("İ", "i").toLowerCase();
  return lower.replaceAll("ß", "ss").replaceAll("ı", "i");
}

function plainForms(typed) {
  const narrow = typed.replace(OTHER_WIDTHS, (run) => run.normalize("NFKC")).normalize("NFC");
  return narrow.replace(new RegExp(`[${APOSTROPHES}]`, "g"), "'");
}

// A list of one term, or of none. With a final *, the word may go on.
export function termOf(typed) {
  const letters = folded(plainForms(typed).replace(/\*$/, "").trim()).match(/ss|\s+|./gu);
  if (!letters) return [];
  const last = letters.at(-1);
  const takesParticles = /\p{sc=Hangul}/u.test(last); // Korean writes them as part of the word
  const mayGoOn = typed.endsWith("*") || !WORD_LETTER.test(last) || takesParticles;
  const end = mayGoOn ? "(?!\\p{Mn})" : `(?!${WORD_LETTER.source})`;
  const pattern = new RegExp(letters.map(patternAt).join("") + end, "giu");
  return [{ pattern, beginsWord: WORD_LETTER.test(letters[0]) }];
}

// Outside quotation marks, a sentence's punctuation doesn't count.
export function termsOf(query) {
  const parts = plainForms(query).replace(/[“”„«»「」]/g, '"').matchAll(/"([^"]*)"?|[^\s"]+/g);
  const wordsOf = (run) => run.split(/[,;、](?!\d)/).map((word) => word.replace(AROUND_A_WORD, ""));
  const typed = [...parts].map(([run, phrase]) => ({ run, words: phrase === undefined ? wordsOf(run) : [phrase] }));
  const terms = typed.flatMap(({ words }) => words.flatMap(termOf));
  return terms.length ? terms : typed.flatMap(({ run }) => termOf(run.replaceAll('"', ""))); // such as :)
}

// The first [start, end] at or after `from`, or null.
export function nextMatch(text, { pattern, beginsWord }, from = 0) {
  pattern.lastIndex = from;
  for (let found; (found = pattern.exec(text)); ) {
    if (!beginsWord || !WORD_LETTER.test(text[found.index - 1] ?? "")) return [found.index, pattern.lastIndex];
    pattern.lastIndex = found.index + (text.codePointAt(found.index) > 0xffff ? 2 : 1);
  }
  return null;
}

// The part of the text from `start` to `end`, as strings and marks.
export function marked(text, terms, start = 0, end = text.length) {
  const parts = [];
  while (start < end) {
    const matches = terms.map((term) => nextMatch(text, term, start)).filter(Boolean);
    const [first] = matches.sort((a, b) => a[0] - b[0]);
    if (!first || first[0] >= end) break;
    parts.push(text.slice(start, first[0]), element("mark", text.slice(first[0], Math.min(first[1], end))));
    start = first[1];
  }
  return [...parts, text.slice(start, Math.max(start, end))];
}

// Searching for words and phrases in any script. A query becomes terms, which are patterns that
// match folded texts. A letter without an accent finds those with one, but not the reverse.
import { element } from "../parts/elements.js";
import { folded, origins } from "../parts/folding.js";

const { raw } = String;
const UNSPACED = raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const WORD_LETTER = raw`[[\p{L}\p{N}]--${UNSPACED}]`;
// The marks that writers may leave out: accents, Arabic and Hebrew vowels, and Devanagari's nukta.
// Any other makes another word, as do Thai tones, Indic vowels, and the voicing of kana.
const ACCENT = raw`[[\p{M}&&[\p{sc=Inherited}\p{sc=Arabic}\p{sc=Hebrew}\u093c]]--[\u3099\u309a]]`;
const SILENT = raw`[\p{Default_Ignorable_Code_Point}\u0640]`; // such as a soft hyphen, or Arabic's tatweel
const GAP = raw`[^\p{L}\p{N}\p{M}]`;
const REST_OF_A_LETTER = raw`[\p{M}\u1160-\u11ff]`; // a mark, or the end of a Korean syllable
export const QUOTATION_MARKS = /["“”„«»「」]/g;
const AROUND_A_WORD = /^[([{'¿¡]+|[.,;:!?…)\]}'。、،؟]+$/g;

const isIn = (set, text = "") => new RegExp(`^${set}`, "v").test(text);
const literal = (character) => raw`\u{${character.codePointAt(0).toString(16)}}`;

// Where a script without spaces meets a word or a number, a space may be there or not.
function isAtChangeOfScript(before, after) {
  return (isIn(UNSPACED, before) && isIn(WORD_LETTER, after)) || (isIn(WORD_LETTER, before) && isIn(UNSPACED, after));
}

function patternAt(letter, i, letters) {
  const before = letters[i - 1];
  if (/\s/.test(letter)) return GAP + (isAtChangeOfScript(before, letters[i + 1]) ? "*" : "+");
  const [plain, ...accents] = letter;
  const parts = [literal(plain)];
  if (isAtChangeOfScript(before, letter)) parts.unshift(raw`\s?`);
  if (isIn(UNSPACED, before) && isIn(UNSPACED, letter)) parts.unshift(raw`\n?`); // a line may end anywhere
  // The word's start is checked after its first letter, which lets the browser skip ahead to that.
  if (i === 0 && isIn(WORD_LETTER, letter)) parts.push(raw`(?<!${WORD_LETTER}\p{M}*.)`);
  parts.push(...accents.map((accent) => `(?=${ACCENT}*${literal(accent)})`));
  return `${parts.join("")}[${ACCENT}${SILENT}]*`;
}

function endAfter(last) {
  const takesParticles = isIn(raw`\p{sc=Hangul}`, last); // Korean writes them as part of the word
  const mayGoOn = isIn(UNSPACED, last) || isIn(GAP, last) || takesParticles;
  return mayGoOn ? `(?!${REST_OF_A_LETTER})` : raw`(?![\p{M}${WORD_LETTER}])`;
}

// A list of one term, or of none. With a final *, the word may go on.
export function termOf(typed) {
  const plain = folded(typed).replace(new RegExp(SILENT, "gv"), "");
  const letters = plain.replace(/\*$/, "").trim().match(new RegExp(raw`\s+|.${ACCENT}*`, "gv"));
  if (!letters) return [];
  const end = plain.endsWith("*") ? "" : endAfter(letters.at(-1));
  return [new RegExp(letters.map(patternAt).join("") + end, "gv")];
}

// Outside quotation marks, a sentence's punctuation doesn't count.
export function termsOf(query) {
  const parts = folded(query).replace(QUOTATION_MARKS, '"').matchAll(/"([^"]*)"?|[^\s"]+/g);
  const wordsOf = (run) => run.split(/[,;、](?!\d)/).map((word) => word.replace(AROUND_A_WORD, ""));
  const typed = [...parts].map(([run, phrase]) => ({ run, words: phrase === undefined ? wordsOf(run) : [phrase] }));
  const terms = typed.flatMap(({ words }) => words.flatMap(termOf));
  return terms.length ? terms : typed.flatMap(({ run }) => termOf(run.replaceAll('"', ""))); // such as :)
}

export const hasTerm = (text, term) => folded(text).search(term) >= 0;

// The [start, end] of each match in the text as it is written, in order.
export function matchesIn(text, terms) {
  const found = terms.flatMap((term) => [...folded(text).matchAll(term)]).sort((a, b) => a.index - b.index);
  const spans = found.length ? origins(text) : [];
  return found.map(({ 0: match, index }) => [spans[index][0], spans[index + match.length - 1][1]]);
}

// The part of the text from `start` to `end`, as strings and marks.
export function marked(text, matches, start = 0, end = text.length) {
  const parts = [];
  for (const match of matches) {
    const [from, to] = [Math.max(start, match[0]), Math.min(end, match[1])];
    if (from >= to) continue;
    parts.push(text.slice(start, from), element("mark", text.slice(from, to)));
    start = to;
  }
  return [...parts, text.slice(start, end)];
}

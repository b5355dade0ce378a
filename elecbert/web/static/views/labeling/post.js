// A post, with the words that name its target highlighted.

import { html } from "../../vendor/preact.js";

const WORD = /[@#]?[\p{L}\p{M}\p{N}_]+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;
// A shorter name is often part of another word.
const LETTERS_TO_FIND_INSIDE = 5;

const folded = (word) => word.normalize("NFKD").replace(/[\p{M}@#]/gu, "").toLowerCase();

// Where each mention starts and ends. It only guides the eye: the server decides whom a post is about.
function mentions(text, aliases) {
  const words = [...text.matchAll(WORD)].map(({ 0: word, index }) => ({ word, key: folded(word), index }));
  const found = [];
  for (const alias of aliases) {
    const parts = (alias.match(WORD) ?? []).map(folded);
    if (UNSPACED.test(alias)) {
      for (let at = text.indexOf(alias); at >= 0; at = text.indexOf(alias, at + 1)) found.push([at, at + alias.length]);
      continue;
    }
    const joined = parts.join("");
    for (const [at, { word, key, index }] of joined ? words.entries() : []) {
      const last = words[at + parts.length - 1];
      const isInside = /^[@#]/.test(word) && joined.length >= LETTERS_TO_FIND_INSIDE && key.includes(joined);
      const isStem = alias.endsWith("*") && key.startsWith(joined);
      const isWhole = parts.every((part, next) => words[at + next]?.key === part);
      if (isWhole) found.push([index, last.index + last.word.length]);
      else if (isInside || isStem || key.replace(/\d+$/, "") === joined) found.push([index, index + word.length]);
    }
  }
  return found.sort((one, other) => one[0] - other[0] || other[1] - one[1]);
}

export function Highlighted({ text, aliases }) {
  const pieces = [];
  let shown = 0;
  for (const [start, end] of mentions(text, aliases)) {
    if (start < shown) continue;
    pieces.push(text.slice(shown, start), html`<mark>${text.slice(start, end)}</mark>`);
    shown = end;
  }
  return [...pieces, text.slice(shown)];
}

export function Post({ item: { text, target }, plan }) {
  return html`<blockquote class="post" dir="auto">
    <${Highlighted} text=${text} aliases=${[target, ...(plan.aliases[target] ?? [])]} />
  </blockquote>`;
}

export const colourOf = (target, plan, { colours }) =>
  ({ "--colour": colours[Object.keys(plan.aliases).indexOf(target)] });

// Sentence boundaries. Each rule sees one raw token alone, so that line layout cannot change the result.
import { decodeWords, encodeWord, endOfLine } from '../common/word-bytes';

const closers = String.raw`[\p{Pe}\p{Pf}\p{Pi}"'*_]{0,8}`;
const finalPunctuation = new RegExp(String.raw`[\p{Sentence_Terminal}…]${closers}$`, 'u');
// A short capitalized token (Mr.) or one with an inner period (p.m.).
const abbreviation = new RegExp(
  String.raw`(?:(?<![\p{L}\p{M}\p{N}])\p{Lu}[\p{L}\p{M}]{0,2}|\.[\p{L}\p{N}]{1,20})\.${closers}$`,
  'u',
);
// Scripts that use these put no space after them.
const unspacedTerminal = /[。｡！？။។]/u;
const afterUnspacedTerminal = new RegExp(`(?<=${unspacedTerminal.source})`, 'u');

function endsSentence(rawToken: string): boolean {
  // Most tokens end in an ASCII letter, and the patterns are slow.
  const lastCode = rawToken.charCodeAt(rawToken.length - 1) | 0x20;
  if (lastCode >= 0x61 && lastCode <= 0x7a) return false;
  const tail = rawToken.slice(-40);
  return finalPunctuation.test(tail) && !abbreviation.test(tail);
}

/** Applies `normalize`, and adds `</s>` after each sentence. */
export function normalizeWithBoundaries(rawTokens: string, normalize: (lines: string) => string): string {
  const fragmentsByToken = rawTokens
    .slice(0, -1)
    .split('\n')
    .map((rawToken) => (unspacedTerminal.test(rawToken) ? rawToken.split(afterUnspacedTerminal) : [rawToken]));
  const normalizedTokens = normalize(`${fragmentsByToken.flat().join('\n')}\n`).split('\n');
  let index = 0;
  let expansions = '';
  for (const fragments of fragmentsByToken) {
    for (const fragment of fragments) {
      expansions += normalizedTokens[index++];
      if (endsSentence(fragment)) expansions += `${endOfLine} `;
    }
    expansions += '\n';
  }
  return expansions;
}

/** For the `whitespace` tokenizer: keeps each raw token's bytes, and adds `</s>` after each sentence. */
export function addBoundaries(rawTokens: Buffer): Buffer {
  const expansions = decodeWords(rawTokens).map(
    (word) => `${encodeWord(word).toString('latin1')} ${endsSentence(word) ? `${endOfLine} ` : ''}\n`,
  );
  return Buffer.from(expansions.join(''), 'latin1');
}

/**
 * Adds the markers from which names are recognized: a tab before the words of a capitalized raw token, and a
 * vertical tab after those of one that ends a sentence or introduces a quotation. See native/corpus/tokenizer.h.
 */
export function addCaseMarkers(rawTokens: string, expansions: string): string {
  const lines = expansions.split('\n');
  for (const [index, rawToken] of rawTokens.split('\n').entries()) {
    if (/^[^\p{L}\p{N}]{0,3}\p{Lu}/u.test(rawToken)) lines[index] = `\t ${lines[index]}`;
    if (rawToken.endsWith(':') || endsSentence(rawToken)) lines[index] += '\v ';
  }
  return lines.join('\n');
}

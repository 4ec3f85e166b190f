// Words are bytes in files and strings in JavaScript. A word that is not UTF-8 shows each byte from 0x80
// up as a lone surrogate, U+DC80 to U+DCFF, so that it keeps its identity and saves as it was.
import { isUtf8 } from 'node:buffer';

export const endOfLine = '</s>';

const escapedByte = /(?<![\ud800-\udbff])[\udc80-\udcff]/;

export function decodeWord(buffer: Buffer, begin = 0, end = buffer.length): string {
  const word = buffer.toString('utf8', begin, end);
  if (!word.includes('\ufffd')) return word;
  const bytes = buffer.subarray(begin, end);
  if (isUtf8(bytes)) return word;
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : 0xdc00 + byte)).join('');
}

/** Node's latin1 keeps the low byte of each character. */
export const getWordEncoding = (word: string): 'latin1' | 'utf8' => (escapedByte.test(word) ? 'latin1' : 'utf8');

export const encodeWord = (word: string): Buffer => Buffer.from(word, getWordEncoding(word));

/** Splits bytes in which each word is followed by a newline. */
export function decodeWords(encodedWords: Buffer): string[] {
  const words = isUtf8(encodedWords)
    ? encodedWords.toString().split('\n')
    : encodedWords
        .toString('latin1')
        .split('\n')
        .map((word) => decodeWord(Buffer.from(word, 'latin1')));
  words.pop();
  return words;
}

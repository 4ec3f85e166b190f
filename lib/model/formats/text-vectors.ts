// fastText's .vec, word2vec's text format and GloVe: one word and its numbers to a line.
import { quoteExcerpt } from '../../common/format';
import { decodeWord } from '../../common/word-bytes';
import type { WordVectors } from '../search';
import { maxNumberBytes, parseNumbers, writeNumbers } from './decimal';
import { createModelError, type LoadContext, type ModelData, RowCollector, serializeVectors } from './model-data';

const maxWordParts = 8;

/**
 * The end of a word that holds spaces, in a row whose last `dim` fields are its values. Undefined if the extra fields
 * could be values, as then the row is invalid.
 */
function findSpacedWordEnd(row: string, dim: number): number | undefined {
  const fields = row.split(' ');
  const wordParts = fields.slice(0, -dim);
  if (wordParts.length < 2 || wordParts.length > maxWordParts) return undefined;
  const hasDecimals = fields.slice(-dim).every((field) => /[.e]/i.test(field));
  const isValue = (part: string) =>
    /^[+-]?(\d*\.?\d+(e[+-]?\d+)?|nan|inf)$/i.test(part) && !(hasDecimals && /^\d+$/.test(part));
  return wordParts.slice(1).some(isValue) ? undefined : wordParts.join(' ').length;
}

export async function readTextVectors(
  context: LoadContext,
  dim: number,
  declaredRowCount?: number,
): Promise<ModelData> {
  const { path, reader } = context;
  const rows = new RowCollector(context, dim, declaredRowCount);
  let line = declaredRowCount === undefined ? 0 : 1;

  const readLine = (text: Buffer, start: number, end: number) => {
    line++;
    while (end > start && text[end - 1] <= 0x20) end--;
    if (end === start) return;
    let wordEnd = start;
    while (wordEnd < end && text[wordEnd] !== 0x20) wordEnd++;
    const offset = rows.nextOffset();
    let numberCount = parseNumbers(text, wordEnd, end, rows.vectors, offset, dim);
    const spacedLength = numberCount === dim ? undefined : findSpacedWordEnd(text.toString('latin1', start, end), dim);
    if (spacedLength !== undefined) {
      wordEnd = start + spacedLength;
      numberCount = parseNumbers(text, wordEnd, end, rows.vectors, offset, dim);
    }
    const word = decodeWord(text, start, wordEnd);
    if (numberCount !== dim) {
      const reason =
        numberCount < 0
          ? `${quoteExcerpt(text.toString('utf8', -1 - numberCount, end).split(' ', 1)[0])} where a finite number should be`
          : `${numberCount} numbers where ${dim} should be`;
      throw createModelError(path, `has, on line ${line} (${quoteExcerpt(word)}), ${reason}`);
    }
    rows.add(word);
  };

  let hasMore;
  do {
    hasMore = await reader.fillBuffer();
    const text = reader.consume(hasMore ? reader.buffer.lastIndexOf(0x0a) + 1 : reader.buffer.length);
    for (let start = 0, end; start < text.length && !rows.isFull; start = end + 1) {
      end = text.indexOf(0x0a, start);
      if (end < 0) end = text.length;
      readLine(text, start, end);
    }
    if (reader.buffer.length > (1 << 24) + 64 * dim) {
      throw createModelError(path, `has no line terminator on line ${line + 1}`);
    }
  } while (hasMore && !rows.isFull);
  return rows.finish();
}

export function writeTextVectors(wordVectors: WordVectors): Iterable<Buffer> {
  const { dim, vectors } = wordVectors;
  return serializeVectors(wordVectors, dim * maxNumberBytes, (out, offset, row) =>
    writeNumbers(vectors, row * dim, (row + 1) * dim, out, offset),
  );
}

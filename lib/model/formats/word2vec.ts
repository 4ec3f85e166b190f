// word2vec's binary format: after the header, each word, a space and its float32 values.
import { isUtf8 } from 'node:buffer';
import { quoteExcerpt } from '../../common/format';
import { decodeWord } from '../../common/word-bytes';
import { viewBytes } from '../../io/write';
import type { WordVectors } from '../search';
import {
  createModelError,
  findNonFinite,
  type LoadContext,
  type ModelData,
  RowCollector,
  serializeVectors,
} from './model-data';

const maxWordBytes = 200;

/** Whether every value at `offset` has a magnitude that trained vectors have. Text and misaligned floats do not. */
function isPlausibleRow(buffer: Buffer, offset: number, dim: number): boolean {
  if (offset + 4 * dim > buffer.length) return false;
  for (let highByte = offset + 3; highByte < offset + 4 * dim; highByte += 4) {
    // The upper 7 bits of the exponent: zero, or about 1e-12 to 1e4.
    const exponent = buffer[highByte] & 0x7f;
    if (exponent > 0x46 || (exponent < 0x2b && buffer.readFloatLE(highByte - 3) !== 0)) return false;
  }
  return true;
}

/** The format cannot mark a space inside a word, so this looks for a later space that a plausible row follows. */
function findSpacedWordEnd(buffer: Buffer, firstSpace: number, dim: number): number | undefined {
  for (let end = firstSpace + 1; end < firstSpace + maxWordBytes && buffer[end] >= 0x20; end++) {
    if (buffer[end] === 0x20 && isUtf8(buffer.subarray(firstSpace, end)) && isPlausibleRow(buffer, end + 1, dim)) {
      return end;
    }
  }
  return undefined;
}

export async function readWord2vec(context: LoadContext, dim: number, declaredRowCount: number): Promise<ModelData> {
  const { path, reader } = context;
  const rows = new RowCollector(context, dim, declaredRowCount);
  // With a declared row count, `rows.vectors` is never reallocated.
  const vectorBytes = viewBytes(rows.vectors);
  let hasMore;
  do {
    hasMore = await reader.fillBuffer();
    const { buffer } = reader;
    const lookahead = hasMore ? maxWordBytes : 0;
    let position = 0;
    while (!rows.isFull) {
      // The C tool ends each record with a newline, and gensim does not.
      while (buffer[position] === 0x0a) position++;
      let wordEnd = buffer.indexOf(0x20, position);
      if (wordEnd < 0 || wordEnd + 1 + 4 * dim + lookahead > buffer.length) break;
      const isPlausible = isPlausibleRow(buffer, wordEnd + 1, dim);
      if (!isPlausible) wordEnd = findSpacedWordEnd(buffer, wordEnd, dim) ?? wordEnd;
      const word = decodeWord(buffer, position, wordEnd);
      const offset = rows.nextOffset();
      position = wordEnd + 1 + buffer.copy(vectorBytes, 4 * offset, wordEnd + 1, wordEnd + 1 + 4 * dim);
      if (!isPlausible && findNonFinite(rows.vectors, offset, offset + dim) >= 0) {
        throw createModelError(
          path,
          `has a value that is not a finite number in row ${rows.rowsRead + 1} (${quoteExcerpt(word)})`,
        );
      }
      rows.add(word);
    }
    reader.consume(position);
  } while (hasMore && !rows.isFull);
  return rows.finish();
}

export function writeWord2vec(wordVectors: WordVectors): Iterable<Buffer> {
  const { dim, vectors } = wordVectors;
  const vectorBytes = viewBytes(vectors);
  return serializeVectors(
    wordVectors,
    4 * dim,
    (out, position, row) => position + vectorBytes.copy(out, position, 4 * row * dim, 4 * (row + 1) * dim),
  );
}

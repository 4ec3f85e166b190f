import { crc32 } from 'node:zlib';
import { countAtMost } from '../common/arrays';
import { decodeWords, endOfLine } from '../common/word-bytes';
import type { Corpus } from './read';

/** The range of up to `width` tokens on each side of `position`, within its document. */
function getContextRange(ends: Float64Array, position: number, width: number): [begin: number, end: number] {
  const document = countAtMost(ends, position);
  return [Math.max(position - width, ends[document - 1] ?? 0), Math.min(position + width + 1, ends[document])];
}

/** Returns a function that reads up to `width` words on each side of a token, within its sentence and document. */
export function createContextReader({
  store,
  ends,
}: Corpus): (position: number, width: number) => [left: string[], right: string[]] {
  let types: string[] | undefined;
  return (position, width) => {
    const words = (types ??= decodeWords(store.readTypes()));
    const [begin, end] = getContextRange(ends, position, width);
    const tokens = Array.from(store.readTokens(Float64Array.of(begin, end)), (typeId) => words[typeId]);
    const [left, right] = [tokens.slice(0, position - begin), [...tokens.slice(position - begin + 1), endOfLine]];
    return [left.slice(left.lastIndexOf(endOfLine) + 1), right.slice(0, right.indexOf(endOfLine))];
  };
}

/** 0 for a missing word. */
const hashWord = (word = '') => crc32(word) & 0xffff;
const packHashes = (near: number, far: number) => ((near << 16) | far) >>> 0;

/** 16 bits for each of the two nearest words on each side. It finds an occurrence again without storing any text. */
export function hashContext(left: readonly string[], right: readonly string[]): [left: number, right: number] {
  return [
    packHashes(hashWord(left.at(-1)), hashWord(left.at(-2))),
    packHashes(hashWord(right.at(0)), hashWord(right.at(1))),
  ];
}

/** Returns a function that gives the `hashContext` of each of many token positions: [positionCount, 2]. */
export function createContextHasher({ store, ends }: Corpus): (positions: readonly number[]) => Uint32Array {
  const words = decodeWords(store.readTypes());
  const lineEndId = words.indexOf(endOfLine);
  const hashByType = new Int32Array(words.length).fill(-1);
  const hashType = (typeId: number) => {
    if (hashByType[typeId] < 0) hashByType[typeId] = hashWord(words[typeId]);
    return hashByType[typeId];
  };
  return (positions) => {
    const ranges = new Float64Array(2 * positions.length);
    positions.forEach((position, index) => {
      ranges.set(getContextRange(ends, position, 2), 2 * index);
    });
    const tokens = store.readTokens(ranges);
    const hashSide = (center: number, direction: number, length: number) => {
      if (length < 1 || tokens[center + direction] === lineEndId) return 0;
      const far = length < 2 ? lineEndId : tokens[center + 2 * direction];
      return packHashes(hashType(tokens[center + direction]), far === lineEndId ? 0 : hashType(far));
    };
    const hashes = new Uint32Array(2 * positions.length);
    for (let index = 0, offset = 0; index < positions.length; index++) {
      const leftLength = positions[index] - ranges[2 * index];
      const rightLength = ranges[2 * index + 1] - positions[index] - 1;
      hashes[2 * index] = hashSide(offset + leftLength, -1, leftLength);
      hashes[2 * index + 1] = hashSide(offset + leftLength, 1, rightLength);
      offset += leftLength + 1 + rightLength;
    }
    return hashes;
  };
}

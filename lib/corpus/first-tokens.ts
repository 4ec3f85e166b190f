import { decodeWord, endOfLine } from '../common/word-bytes';
import type { TokenStore } from '../native/corpus';

const previewTokenCount = 12;

/** The first words of each of the consecutive token ranges that end at `ends`. */
export function readFirstTokens(store: TokenStore, ends: readonly number[]): string[][] {
  const types = store.readTypes();
  // Only as many types are indexed as the samples reach.
  const typeOffsets = [0];
  const decodeType = (typeId: number) => {
    while (typeOffsets.length < typeId + 2) typeOffsets.push(types.indexOf(0x0a, typeOffsets.at(-1)) + 1);
    return decodeWord(types, typeOffsets[typeId], typeOffsets[typeId + 1] - 1);
  };
  return ends.map((end, index) => {
    const begin = index > 0 ? ends[index - 1] : 0;
    if (begin === end) return [];
    const typeIds = store.readTokens(Float64Array.of(begin, Math.min(end, begin + 2 * previewTokenCount)));
    return Array.from(typeIds, decodeType)
      .filter((word) => word !== endOfLine)
      .slice(0, previewTokenCount);
  });
}

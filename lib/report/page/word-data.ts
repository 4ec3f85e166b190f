// What the page knows about each word beyond its row: counts, neighbors, examples and isoglosses.
import type { YieldPoint } from '../../common/event-loop';
import { escapeControlCharacters } from '../../common/format';
import type { Results } from '../../results/types';
import { neighborsPerWord } from '../../results/usage-types';
import { readConsensusRow } from '../../stats/consensus';
import { range, sum } from '../../stats/descriptive';
import { hashWord, type PageRareWords, type PageWord, wordsPerBlock } from '../browser/page-types';
import type { Markup } from '../markup';
import { createVariationLookup } from '../variation';
import { compressBlock, countBlockBytes, fitBlock } from './blocks';

const indexWords = (words: readonly string[]) => new Map(words.map((word, row) => [word, row]));

/** A neighbor can be a private name from a single source. */
export const isQuotable = ({ quotations }: Results, word: string): boolean =>
  quotations?.quotableWords?.has(word) ?? true;

/** `firstPairView` is the index of the view of `results.wordTables[0]`. */
function createEntryBuilder(results: Results, firstPairView: number): (word: string, isAbridged: boolean) => PageWord {
  const { usage, quotations, wordTables } = results;
  const getVariation = createVariationLookup(results);
  const usageRowOfWord = indexWords(usage?.words ?? []);
  const neighborCount = (usage?.varieties.length ?? 0) > 12 ? 5 : neighborsPerWord;
  const formatNeighbor = (word: string) => (isQuotable(results, word) ? escapeControlCharacters(word) : undefined);
  const labelsByWords = new Map<readonly string[], (string | undefined)[]>();
  const selectNeighbors = (ids: Iterable<number>, words: readonly string[]) => {
    const labels = labelsByWords.getOrInsertComputed(words, () => words.map(formatNeighbor));
    const selected = [];
    for (const id of ids) if (id >= 0 && labels[id] !== undefined) selected.push(labels[id]);
    return selected;
  };
  const consensusLists = wordTables.flatMap(({ neighbors }, pair) =>
    neighbors.map((lists) => ({ ...lists, view: firstPairView + pair, rowOfWord: indexWords(lists.targets) })),
  );
  const getConsensus = (word: string) => {
    const consensus: Record<number, string[][]> = {};
    for (const { view, rowOfWord, ids, words } of consensusLists) {
      const row = rowOfWord.get(word);
      if (row !== undefined) consensus[view] ??= readConsensusRow(ids, row).map((list) => selectNeighbors(list, words));
    }
    return consensus;
  };
  return (word, isAbridged) => {
    const row = usageRowOfWord.get(word);
    const counts = row === undefined ? undefined : usage?.varieties.map((variety) => variety.counts[row]);
    const details = { counts, variation: getVariation(word) };
    if (isAbridged) return [escapeControlCharacters(word), { ...details, isAbridged }, []];
    const neighbors =
      row === undefined
        ? undefined
        : usage?.varieties.map((variety) => {
            const ids = variety.neighbors.subarray(row * neighborsPerWord, (row + 1) * neighborsPerWord);
            return selectNeighbors(ids, usage.words).slice(0, neighborCount);
          });
    const examples = [...(quotations?.examples ?? [])].flatMap(([variety, examplesByWord]): PageWord[2] => {
      const lines = examplesByWord.get(word);
      return lines ? [[escapeControlCharacters(variety), lines]] : [];
    });
    return [escapeControlCharacters(word), { ...details, neighbors, consensus: getConsensus(word) }, examples];
  };
}

/** `words` are in order of priority. Beyond `maxBytes`, later words lose their neighbors and examples, then their entries. */
export async function renderWordBlocks(
  results: Results,
  words: readonly string[],
  { firstPairView, maxBytes, yieldPoint }: { firstPairView: number; maxBytes: number; yieldPoint: YieldPoint },
): Promise<Markup[]> {
  const buildEntry = createEntryBuilder(results, firstPairView);
  const blockCount = Math.ceil(words.length / wordsPerBlock);
  const compressWords = (index: number, isAbridged: boolean) =>
    compressBlock(
      `words-${index}`,
      words.slice(index * wordsPerBlock, (index + 1) * wordsPerBlock).map((word) => buildEntry(word, isAbridged)),
    );
  const blocks = [await compressBlock('index', words.map(escapeControlCharacters))];
  let remainingBytes = maxBytes - countBlockBytes(blocks);
  const abridgedBlockBytes = (await compressWords(blockCount >> 1, true)).text.length;
  let isAbridged = false;
  // A block is compressed on another thread while the next one is built.
  let nextBlock = compressWords(0, false);
  for (let index = 0; index < blockCount; index++) {
    const pendingBlock = nextBlock;
    nextBlock = compressWords(index + 1, isAbridged);
    await yieldPoint();
    let block = await pendingBlock;
    const reservedBytes = Math.min(maxBytes / 2, abridgedBlockBytes * (blockCount - index - 1));
    if (!isAbridged && block.text.length + reservedBytes > remainingBytes) {
      isAbridged = true;
      block = await compressWords(index, true);
      nextBlock = compressWords(index + 1, true);
    }
    remainingBytes -= block.text.length;
    if (remainingBytes < 0) break;
    blocks.push(block);
  }
  return blocks;
}

/** The hashes and counts of the rare words, and of those of `usage.words` that are not among `listedWords`. */
export async function renderRareBlock(
  { usage }: Results,
  listedWords: ReadonlySet<string>,
  maxBytes: number,
): Promise<Markup[]> {
  if (!usage) return [];
  const { words, varieties, rareWords } = usage;
  const createEntry = (word: string, getCounts: () => number[]) => ({
    hash: hashWord(escapeControlCharacters(word)),
    total: sum(getCounts()),
    getCounts,
  });
  const entries = [
    ...range(words.length)
      .filter((row) => !listedWords.has(words[row]))
      .map((row) => createEntry(words[row], () => varieties.map(({ counts }) => counts[row]))),
    ...rareWords.words.map((word, row) =>
      createEntry(word, () => [...rareWords.counts.subarray(row * varieties.length, (row + 1) * varieties.length)]),
    ),
  ].sort((x, y) => y.total - x.total || x.hash - y.hash);
  const maxCount = Math.min(entries.length, Math.floor(maxBytes / (6 + varieties.length / 4)));
  const { block } = await fitBlock('rare', { maxCount, maxBytes }, (count): PageRareWords => {
    const kept = entries.slice(0, count);
    return {
      hashes: kept.map(({ hash }) => hash),
      counts: kept.map(({ getCounts }) => getCounts()),
      isComplete: count === entries.length,
    };
  });
  return [block];
}

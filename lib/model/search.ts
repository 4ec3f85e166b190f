import { gatherRows } from '../common/arrays';
import { endOfLine } from '../common/word-bytes';
import { type ExecutionOptions, searchNeighbors } from '../native/vectors';
import type { NeighborLists } from '../stats/overlap';

/** Words and their vectors, one row of `dim` each. */
export interface WordVectors {
  readonly words: readonly string[];
  readonly dim: number;
  readonly vectors: Float32Array;
}

/** Assigns word ids that are shared across models, so that their neighbors can be compared. */
export class WordIndex {
  readonly words: string[] = [];
  private readonly numbers = new Map<string, number>();

  /** Models of one text share their array of words. */
  private readonly idsByWords = new WeakMap<readonly string[], Int32Array>();

  /** The ids of `words`, which the caller must not modify. */
  getOrAddIds(words: readonly string[]): Int32Array {
    const addWord = (word: string) => this.words.push(word) - 1;
    return this.idsByWords.getOrInsertComputed(words, () =>
      new Int32Array(words.length).map((_, index) => this.numbers.getOrInsertComputed(words[index], addWord)),
    );
  }
}

/** Keeps only the rows of `selected`, in the model's order. */
export function selectWords({ words, dim, vectors }: WordVectors, selected: ReadonlySet<string>): WordVectors {
  const rows = [...words.keys()].filter((row) => selected.has(words[row]));
  return { words: rows.map((row) => words[row]), dim, vectors: gatherRows(vectors, dim, rows) };
}

/** The words that can be compared: all but `</s>` and those whose vector is zero. */
export function filterComparableWords({ words, dim, vectors }: WordVectors): string[] {
  const isNonZero = (row: number) => {
    for (let index = row * dim; index < (row + 1) * dim; index++) if (vectors[index] !== 0) return true;
    return false;
  };
  return words.filter((word, row) => word !== endOfLine && isNonZero(row));
}

/** The words of the first list that every other list holds. */
export function intersectVocabularies([first, ...others]: readonly (readonly string[])[]): string[] {
  return others.reduce<string[]>(
    (shared, words) => {
      const wordSet = new Set(words);
      return shared.filter((word) => wordSet.has(word));
    },
    first.filter((word) => word !== endOfLine),
  );
}

export interface NeighborRequest {
  targets: readonly string[];
  candidateSet: 'targets' | 'vocabulary';
  k: number;
  numbers: WordIndex;
}

/** Each target's neighbors, by their `numbers`, among the targets or among the whole vocabulary. */
export async function searchNeighborLists(
  wordVectors: WordVectors,
  request: NeighborRequest,
  execution: ExecutionOptions,
): Promise<NeighborLists> {
  const { words, dim, vectors } = wordVectors;
  const { targets, candidateSet, k, numbers } = request;
  const idByRow = numbers.getOrAddIds(words);
  const targetIds = numbers.getOrAddIds(targets);
  const rowById = new Int32Array(numbers.words.length).fill(-1);
  idByRow.forEach((id, row) => (rowById[id] = row));

  const ownRows = targetIds.map((id) => rowById[id]);
  const queries = gatherRows(vectors, dim, ownRows);
  const isCandidate = new Uint8Array(words.length);
  if (candidateSet === 'vocabulary') words.forEach((word, row) => (isCandidate[row] = Number(word !== endOfLine)));
  for (const row of ownRows) if (row >= 0) isCandidate[row] = 1;

  const found = await searchNeighbors({ dim, k, rows: vectors, isCandidate, queries, ownRows }, execution);
  const { ids } = found;
  for (let i = 0; i < ids.length; i++) if (ids[i] >= 0) ids[i] = idByRow[ids[i]];
  return { k: found.k, ids };
}

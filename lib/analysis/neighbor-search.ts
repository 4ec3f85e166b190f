// Neighbor lists of a study's models, with word ids that hold across models.
import { createYieldPoint } from '../common/event-loop';
import { createProgressReporter, type ProgressReporter, type RunOptions } from '../common/progress';
import { type NeighborRequest, searchNeighborLists, WordIndex, type WordVectors } from '../model/search';
import type { ExecutionOptions } from '../native/vectors';
import type { ConsensusLists } from '../results/word-table';
import { findConsensusNeighbors } from '../stats/consensus';
import type { AnalysisContext, NeighborLists } from '../stats/overlap';

export class NeighborSearch {
  readonly index = new WordIndex();
  private readonly report: ProgressReporter;
  private searchCount = 0;

  constructor(
    private readonly options: ExecutionOptions & RunOptions,
    private readonly totalSearchCount: number,
  ) {
    this.report = createProgressReporter('comparing', options);
  }

  async searchLists(
    vectors: WordVectors,
    request: Omit<NeighborRequest, 'numbers'>,
    { reportsProgress = true } = {},
  ): Promise<NeighborLists> {
    const lists = await searchNeighborLists(vectors, { ...request, numbers: this.index }, this.options);
    if (reportsProgress) this.report({ fraction: ++this.searchCount / this.totalSearchCount });
    return lists;
  }

  createContext(): AnalysisContext {
    return { idCount: this.index.words.length, yieldPoint: createYieldPoint(this.options.signal) };
  }

  async findConsensus(
    targets: readonly string[],
    a: readonly NeighborLists[],
    b: readonly NeighborLists[],
  ): Promise<ConsensusLists> {
    return { targets, words: this.index.words, ids: await findConsensusNeighbors(a, b, this.createContext()) };
  }
}

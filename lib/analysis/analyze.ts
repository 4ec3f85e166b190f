// From a plan and its trained models to results.
import { basename } from 'node:path';
import type { RunOptions } from '../common/progress';
import { type Lexicon, selectAttributes } from '../lexicon/lexicon';
import { summarizeLexicon } from '../lexicon/profile';
import { intersectVocabularies, type WordVectors } from '../model/search';
import type { ExecutionOptions } from '../native/vectors';
import { maxDetailedComparisons } from '../planning/comparisons';
import type { PaperTargets } from '../planning/paper-targets';
import type { Plan } from '../planning/plan';
import type { StudySettings } from '../planning/study-options';
import {
  type Comparison,
  type Condition,
  findCondition,
  type LexiconSummary,
  type PaperDetails,
  type Results,
  type Summary,
} from '../results/types';
import type { ComparisonWords, WordColumns, WordTablePart } from '../results/word-table';
import { sum } from '../stats/descriptive';
import type { Differences } from './differences';
import { computePerMillion, type WordCounts } from './frequencies';
import { NeighborSearch } from './neighbor-search';
import { analyzePaperProtocol, buildPaperColumns, getMaxK, type PaperVariety } from './paper-protocol';
import { collectQuotations } from './quotations';
import { buildShardColumns } from './shard-test';

export interface ModeledVariety {
  name: string;
  group?: string;
  /** The models of the published protocol, and the words that all of them hold. */
  modelLoaders: (() => Promise<WordVectors>)[];
  vocabulary: readonly string[];
  counts?: WordCounts;
}

export interface AnalysisInput {
  varieties: ModeledVariety[];
  comparisons: Comparison[];
  paperTargets?: PaperTargets;
  lexicon?: Lexicon;
  /** Absent for models trained elsewhere. */
  corpora?: { plan: Plan; differences: Differences };
}

export type AnalysisOptions = ExecutionOptions & RunOptions & Pick<StudySettings, 'k' | 'seed' | 'examples'>;

async function runPaperProtocol(
  { varieties, lexicon }: AnalysisInput,
  targets: PaperTargets,
  search: NeighborSearch,
  options: AnalysisOptions,
) {
  const { words } = targets;
  const searched = new Map<string, PaperVariety>();
  for (const { name, group, modelLoaders } of varieties) {
    const request = { targets: words, candidateSet: 'vocabulary', k: getMaxK(options.k) } as const;
    const lists = [];
    for (const loadModel of modelLoaders) lists.push(await search.searchLists(await loadModel(), request));
    searched.set(name, { name, group, lists });
  }
  const counts = varieties.flatMap((variety) => variety.counts ?? []);
  const frequencies = counts.length === varieties.length ? computePerMillion(words, counts) : undefined;
  const wordList = { words, frequencies, attributes: selectAttributes(lexicon, words) };
  const context = { ...options, usesLexicon: targets.usesLexicon, ...search.createContext() };
  const getLists = (name: string) => searched.get(name)?.lists ?? [];
  return { getLists, ...(await analyzePaperProtocol([...searched.values()], wordList, context)) };
}

function summarizeCoverage(lexicon: Lexicon, varieties: readonly ModeledVariety[]): LexiconSummary {
  const missing = varieties.map(({ name, vocabulary }) => ({
    variety: name,
    words: lexicon.words.length - intersectVocabularies([lexicon.words, vocabulary]).length,
  }));
  const files = lexicon.files.map((file) => ({ ...file, path: basename(file.path) }));
  return { files, words: lexicon.words.length, missing, ...summarizeLexicon(lexicon) };
}

function listWordParts(
  pair: Condition,
  shards?: WordColumns,
  usage?: WordColumns,
  paper?: PaperDetails,
  lexicon?: Lexicon,
): WordTablePart[] {
  const paperColumns = buildPaperColumns(pair, !shards, paper);
  // Without a shard test its columns are still written, empty, so that every study has the same leading columns.
  const parts: WordTablePart[] = [
    { words: [], columns: [...buildShardColumns(pair), ...buildPaperColumns(pair, !shards).columns], rows: 'none' },
    ...(shards ? [{ ...shards, rows: 'exported' } as const] : []),
    { ...paperColumns, rows: shards ? 'report' : 'exported' },
  ];
  const usageParts = usage ? [{ ...usage, rows: 'exported' } as const] : [];
  const reservedKeys = new Set([
    'a',
    'b',
    'word',
    ...[...parts, ...usageParts].flatMap(({ columns }) => columns.map(({ key }) => key)),
  ]);
  const columns = (lexicon?.attributes ?? []).map(({ name, values }) => ({
    key: reservedKeys.has(name) ? `${name} (lexicon)` : name,
    values,
  }));
  return [...parts, { words: lexicon?.words ?? [], columns, rows: 'none' }, ...usageParts];
}

/** Adds the published protocol to what has been found so far, and assembles the results. */
export async function analyzeStudy(input: AnalysisInput, options: AnalysisOptions): Promise<Omit<Results, 'manifest'>> {
  const { varieties, lexicon, paperTargets, corpora } = input;
  const { shardResults = [], usage, overview } = corpora?.differences ?? {};
  const quotations = corpora && (await collectQuotations(corpora.plan, corpora.differences, options));
  const search = new NeighborSearch(options, sum(varieties.map(({ modelLoaders }) => modelLoaders.length)));
  const paper = paperTargets && (await runPaperProtocol(input, paperTargets, search, options));
  const getMean = (a: string, b: string) => findCondition(paper?.summary.conditions, a, b)?.mean ?? null;
  const comparisons = input.comparisons.map((comparison) => {
    const { a, b } = comparison;
    return {
      ...comparison,
      paper: paper && { withinA: getMean(a, a), withinB: getMean(b, b), between: getMean(a, b) ?? NaN },
    };
  });

  const wordTables: ComparisonWords[] = [];
  for (const [index, { a, b }] of comparisons.entries()) {
    const shards = shardResults.at(index);
    const paperNeighbors =
      paper && comparisons.length <= maxDetailedComparisons
        ? await search.findConsensus(paper.details.words, paper.getLists(a), paper.getLists(b))
        : undefined;
    const parts = listWordParts({ a, b }, shards?.words, usage?.results[index].words, paper?.details, lexicon);
    wordTables.push({
      a,
      b,
      parts,
      neighbors: [shards?.neighbors, paperNeighbors].filter((lists) => lists !== undefined),
    });
  }

  const summary: Summary = {
    formatVersion: 1,
    k: options.k,
    varieties: varieties.map(({ name }) => name),
    comparisons,
    paper: paper?.summary,
    overview,
    lexicon: lexicon && summarizeCoverage(lexicon, varieties),
    notes: [paper, ...shardResults].flatMap((stage) => stage?.notes ?? []),
    corpora: corpora?.plan.varieties.map(({ summary: corpus }) => ({
      ...corpus,
      largestSource: { ...corpus.largestSource, name: 'withheld' },
    })),
  };
  return { summary, paper: paper?.details, wordTables, usage: usage?.details, quotations };
}

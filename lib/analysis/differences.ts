// The tests that decide whether varieties differ and for which words. They need no model of the published protocol.
import type { Lexicon } from '../lexicon/lexicon';
import { selectWords, type WordVectors } from '../model/search';
import { maxDetailedComparisons, type VerdictLimits } from '../planning/comparisons';
import type { StudyJob } from '../planning/jobs';
import type { Plan } from '../planning/plan';
import type { StudySettings } from '../planning/study-options';
import type { Comparison } from '../results/types';
import type { Overview } from '../results/usage-types';
import type { AnalysisOptions } from './analyze';
import { NeighborSearch } from './neighbor-search';
import { averageUsageDistances, buildOverview, measureGaps } from './overview';
import { analyzeShards, type ShardResult, type ShardSide } from './shard-test';
import { analyzeUsage, type UsageAnalysis } from './usage/analyze';
import { assignVerdicts } from './verdicts';

export interface Differences {
  /** These three follow the plan's comparisons. */
  comparisons: Comparison[];
  shardResults: (ShardResult | undefined)[];
  usage?: UsageAnalysis;
  overview?: Overview;
}

type ModelLoader = (job: StudyJob) => Promise<WordVectors>;

/** Loads each shard model once, and keeps only the rows that can be candidates. */
async function loadShardSides({ varieties }: Plan, loadModel: ModelLoader): Promise<Map<string, ShardSide>> {
  const sides = new Map<string, ShardSide>();
  for (const variety of varieties) {
    const words = new Set(variety.shardWords);
    const models = [];
    for (const job of variety.shardJobs) models.push(selectWords(await loadModel(job), words));
    sides.set(variety.name, { variety, models });
  }
  return sides;
}

export async function findDifferences(
  plan: Plan,
  loadModel: ModelLoader,
  lexicon: Lexicon | undefined,
  options: AnalysisOptions & Pick<StudySettings, 'shards'>,
): Promise<Differences> {
  const testedCount = plan.comparisons.filter(({ candidates }) => candidates.length > 0).length;
  const search = new NeighborSearch(options, 2 * options.shards * testedCount);
  const usage = plan.usage && (await analyzeUsage(plan, plan.usage, await loadModel(plan.usage.job), options));
  const sides = await loadShardSides(plan, loadModel);
  const isDetailed = plan.comparisons.length <= maxDetailedComparisons;
  const context = { search, store: plan.corpus.store, lexicon, execution: options, isDetailed };

  const shardResults = [];
  const comparisons = new Map<VerdictLimits, Comparison>();
  for (const [index, planned] of plan.comparisons.entries()) {
    const { a, b, reason, sharedText, candidates } = planned;
    const shards =
      candidates.length > 0
        ? await analyzeShards(
            planned,
            [a, b].flatMap((name) => sides.get(name) ?? []),
            context,
          )
        : undefined;
    shardResults.push(shards);
    comparisons.set(planned, {
      a,
      b,
      differs: null,
      reason,
      sharedText,
      paper: undefined,
      shards: shards?.summary,
      usage: usage?.results[index].summary,
    });
  }
  const distances =
    (await measureGaps([...sides.values()], options.k, search)) ?? (usage && averageUsageDistances(usage));
  const overview = distances && buildOverview(distances, plan.isOrdered, usage?.standOut ?? []);
  return { comparisons: assignVerdicts(comparisons), shardResults, usage, overview };
}

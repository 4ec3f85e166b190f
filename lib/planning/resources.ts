// Estimates of the memory and disk that a plan needs, in bytes.
import { getAvailableMemory } from '../native/devices';
import { sum } from '../stats/descriptive';
import { chooseConcurrency, estimateMemoryBytes, type SchedulerOptions } from '../training/scheduler';
import type { StudyJob } from './jobs';
import type { Plan } from './plan';
import type { StudySettings } from './study-options';

/** Node, the libraries, and the heap that rendering a report leaves behind. */
const runtimeBytes = 3e8;
const stringBytes = 60;

/** The rows of all comparisons' word tables: those of the shard test, and those of the usage test. */
function countWordRows({ comparisons, varieties, usage }: Plan): { shardRowCount: number; usageRowCount: number } {
  const testableCounts = new Map(
    varieties.map(({ name }, index) => [name, sum(usage?.varieties[index].isTestable ?? [])]),
  );
  return {
    shardRowCount: sum(comparisons.map(({ candidates }) => candidates.length)),
    usageRowCount: sum(comparisons.map(({ a, b }) => Math.min(testableCounts.get(a) ?? 0, testableCounts.get(b) ?? 0))),
  };
}

function estimateAnalysisBytes(plan: Plan, { dim, k }: Pick<StudySettings, 'dim' | 'k'>): number {
  const { varieties, usage, paperTargets } = plan;
  const { shardRowCount, usageRowCount } = countWordRows(plan);
  const pairCount = (varieties.length * (varieties.length - 1)) / 2;
  const targetCount = paperTargets?.words.length ?? 0;
  const usageWordCount = usage?.words.length ?? 0;
  return sum([
    // The shard models' vectors, and the test's columns.
    4 * dim * sum(varieties.map(({ shardJobs, shardWords }) => shardJobs.length * shardWords.length)),
    120 * shardRowCount,
    // Each variety's evidence, which is copied twice while it is stored, every pair's estimates, and the columns.
    usageWordCount * (varieties.length * (3 * (4 * dim + 250) + 200) + 20 * pairCount),
    150 * usageRowCount,
    // The published protocol's neighbor lists, and three values for each word and condition.
    targetCount * (4 * Math.max(k, 50) * sum(varieties.map(({ paperJobs }) => paperJobs.length)) + 24 * pairCount),
  ]);
}

/** Host threads that a GPU needs while it trains. */
const threadsPerGpu = 4;
/** A search's query batch, or the usage test's block of words. */
const analysisBlockBytes = 3e8;

/** How many threads can analyze finished models while others train. 0 if analysis and training must alternate. */
export function chooseAnalysisThreadCount(
  plan: Plan,
  options: SchedulerOptions & Pick<StudySettings, 'dim' | 'k'>,
  availableBytes = getAvailableMemory(),
): number {
  const { devices, thread } = options;
  const [{ gpu, memoryBytes }] = devices;
  if (gpu === undefined) return 0;
  // The scheduler fills at most half of the memory, unless one job needs more.
  const analysisBytes = analysisBlockBytes + estimateAnalysisBytes(plan, options);
  const jobBytes = Math.max(...plan.jobs.map(estimateMemoryBytes));
  if (analysisBytes + jobBytes > Math.min(availableBytes / devices.length, memoryBytes) / 2) return 0;
  // With fewer than half of the threads, the analysis of a large study would outlast its training.
  const analysisThreadCount = Math.floor(thread / 2);
  return thread - analysisThreadCount >= threadsPerGpu * devices.length ? analysisThreadCount : 0;
}

export function estimateResources(
  plan: Plan,
  pendingJobs: readonly StudyJob[],
  options: SchedulerOptions & Pick<StudySettings, 'dim' | 'k'>,
): { memoryBytes: number; diskBytes: number } {
  const { corpus, jobs, varieties, comparisons, usage, paperTargets } = plan;
  const { dim, devices } = options;
  const vocabularyBytes =
    stringBytes * sum([...new Set(jobs.map(({ subcorpus }) => subcorpus))].map(({ words }) => words.length));
  const corpusBytes = 4 * corpus.tokens + 100 * corpus.ends.length + vocabularyBytes;
  const deduplicationBytes = Math.min(1.6e9, 12 * Math.max(...varieties.map(({ pool }) => pool.size)));
  const trainingBytes = jobs.map((job) => estimateMemoryBytes(job) * devices.length * chooseConcurrency(job, options));
  const { shardRowCount, usageRowCount } = countWordRows(plan);
  const modelBytes = sum(pendingJobs.map(({ subcorpus }) => subcorpus.words.length * (4 * dim + 10)));
  const evidenceBytes = (usage?.words.length ?? 0) * varieties.length * (4 * dim + 300);
  return {
    memoryBytes:
      runtimeBytes + corpusBytes + Math.max(deduplicationBytes, estimateAnalysisBytes(plan, options), ...trainingBytes),
    diskBytes:
      modelBytes +
      evidenceBytes +
      300 * (shardRowCount + usageRowCount) +
      100 * (paperTargets?.words.length ?? 0) * comparisons.length,
  };
}

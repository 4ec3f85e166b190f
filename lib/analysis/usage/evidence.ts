// What a study stores of the usage test, so that it can be queried without its models or corpora.
import { countAtMost } from '../../common/arrays';
import { createYieldPoint, type YieldPoint } from '../../common/event-loop';
import { createContextHasher } from '../../corpus/concordance';
import type { Plan } from '../../planning/plan';
import { summarizeGroupCounts } from '../../planning/usage-plan';
import type { StudyRecords } from '../../results/records';
import type { UsageAnalysis } from './analyze';

const examplesPerBatch = 4096;

async function locateExamples(
  { corpus, origins }: Plan,
  positions: Float64Array,
  hashContexts: ReturnType<typeof createContextHasher>,
  yieldPoint: YieldPoint,
): Promise<Uint32Array> {
  const examples = new Uint32Array(4 * positions.length);
  for (let next = 0; next < positions.length;) {
    await yieldPoint();
    const indices = [];
    for (; next < positions.length && indices.length < examplesPerBatch; next++) {
      if (positions[next] >= 0) indices.push(next);
    }
    const hashes = hashContexts(indices.map((index) => positions[index]));
    indices.forEach((index, row) => {
      const [input, record] = origins.getOrigin(countAtMost(corpus.ends, positions[index]));
      examples.set([input + 1, record, hashes[2 * row], hashes[2 * row + 1]], 4 * index);
    });
  }
  return examples;
}

export async function collectEvidence(
  studyPlan: Plan,
  { plan, measurement, profiles, results, details }: UsageAnalysis,
  signal?: AbortSignal,
): Promise<Partial<StudyRecords>> {
  const { words, kinds, job } = plan;
  const records: Partial<StudyRecords> = {
    index: {
      words,
      kinds,
      contextWords: job.subcorpus.words,
      stopWords: [...studyPlan.wordLists.stopWords],
      varieties: profiles.map(({ name, size }) => ({ name, size })),
      inputFields: studyPlan.origins.specs.map(({ fields }) => fields),
    },
    variation: details.variation,
  };
  const hashContexts = createContextHasher(studyPlan.corpus);
  const yieldPoint = createYieldPoint(signal);
  for (const [
    index,
    {
      neighbors,
      vectors,
      allCounts,
      plan: { groupCounts },
    },
  ] of profiles.entries()) {
    const { collocates, collocateRates, examples } = measurement.evidence[index];
    records[`variety/${index}`] = {
      groupCounts: Uint8Array.from(words, (_, word) => summarizeGroupCounts(groupCounts, word).groupCount),
      neighbors,
      collocates,
      collocateRates,
      examples: await locateExamples(studyPlan, examples, hashContexts, yieldPoint),
    };
    records[`vectors/${index}`] = vectors;
    records[`counts/${index}`] = {
      words: `\n${[...allCounts.keys()].join('\n')}\n`,
      counts: Float64Array.from(allCounts.values()),
    };
  }
  results.forEach((result, index) => (records[`comparison/${index}`] = result.words));
  return records;
}

// A study of models that were trained elsewhere.
import type { Lexicon } from '../lexicon/lexicon';
import { load } from '../model/load';
import { filterComparableWords, intersectVocabularies } from '../model/search';
import { selectPairs } from '../planning/comparisons';
import { selectPaperTargets } from '../planning/paper-targets';
import type { StudySettings } from '../planning/study-options';
import { sum } from '../stats/descriptive';
import type { AnalysisInput, ModeledVariety } from './analyze';

export async function describeExternalModels(
  filesByVariety: ReadonlyMap<string, string[]>,
  lexicon: Lexicon | undefined,
  {
    thread,
    signal,
    compare,
    varieties: definitions,
  }: Pick<StudySettings, 'thread' | 'signal' | 'compare' | 'varieties'>,
): Promise<{ input: AnalysisInput; notes: string[] }> {
  const varieties: ModeledVariety[] = [];
  for (const [name, modelFiles] of filesByVariety) {
    const vocabularies = [];
    let counts;
    for (const file of modelFiles) {
      using model = await load(file, { thread, signal });
      vocabularies.push(filterComparableWords(model));
      counts ??= model.counts && { words: model.words, counts: model.counts, size: sum(model.counts) };
    }
    varieties.push({
      name,
      group: definitions?.get(name)?.group,
      modelLoaders: modelFiles.map((file) => () => load(file, { thread, signal })),
      vocabulary: intersectVocabularies(vocabularies),
      counts,
    });
  }
  const reason = 'the shard test needs the corpora, and these models were trained elsewhere';
  const comparisons = selectPairs(varieties, compare).map(([a, b]) => ({
    a: a.name,
    b: b.name,
    differs: null,
    reason,
  }));
  const { targets, notes } = selectPaperTargets(
    varieties.map(({ vocabulary }) => vocabulary),
    lexicon,
  );
  return { input: { varieties, comparisons, paperTargets: targets, lexicon }, notes };
}

// A finished study, opened for queries.
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as v from 'valibot';
import { IsoglossError, wrapFileError } from '../common/errors';
import { joinPhrase, type TermOptions, tokenizeTerms } from '../corpus/terms';
import { load } from '../model/load';
import type { Model } from '../model/model';
import {
  defineNeighborCount,
  enumSchema,
  integerSchema,
  maxInt32,
  nonEmptyStringSchema,
  parseOptions,
  strictObjectSchema,
} from '../options/schemas';
import { databaseName, RecordReader } from '../results/records';
import type { Manifest, Summary } from '../results/types';
import { getColumnValues } from '../results/word-table';
import { type Counterpart, findCounterpartsInRecords } from './counterparts';
import { findVerbatimExamples } from './examples';
import { explainFromRecords, type WordExplanation } from './explain';

export interface CounterpartOptions {
  from: string;
  to: string;
  /** 10 by default. */
  k?: number;
}

export interface ModelSelector {
  /** Omitted for the pooled model of the usage test. */
  variety?: string;
  /** By default `paper` or, if the study has no such models, `shards`. */
  protocol?: 'paper' | 'shards' | 'usage';
  /** The shuffle or shard; 0 by default. */
  index?: number;
}

const selectorSchema = strictObjectSchema({
  variety: v.optional(nonEmptyStringSchema),
  protocol: v.optional(enumSchema('paper', 'shards', 'usage')),
  index: v.optional(integerSchema(0, maxInt32), 0),
});

async function readResultJson(directory: string, name: string): Promise<unknown> {
  const path = join(directory, name);
  const text = await readFile(path, 'utf8').catch((error: unknown) => {
    throw wrapFileError('read', path, error);
  });
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), v.looseObject({ formatVersion: v.literal(1) })), text);
  if (parsed.success) return parsed.output;
  throw new IsoglossError('BAD_STUDY', `${path} is not a study's ${name} of format version 1.`);
}

/** Version 0.2.0 gave each model only a name, such as "uk shard 3" or, for a model trained elsewhere, "uk". */
function describeModels({ models }: Manifest): Manifest['models'] {
  return models.map((model, position) => {
    const [, variety = model.name, kind, number] =
      ('seed' in model && /^(.*) (shuffle|shard) (\d+)$/s.exec(model.name)) || ([] as (string | undefined)[]);
    const index = Number(number ?? position - models.findIndex(({ name }) => name === model.name));
    return Object.assign({ variety, protocol: kind === 'shard' ? 'shards' : 'paper', index }, model);
  });
}

export class StudyResults implements Disposable {
  #records: RecordReader | undefined;
  #isDisposed = false;

  private constructor(
    readonly directory: string,
    readonly summary: Summary,
    readonly manifest: Manifest,
  ) {
    // Opened now, so that a later rerun cannot mix its answers with this summary.
    const path = join(directory, databaseName);
    if (summary.comparisons.some(({ usage }) => usage) && existsSync(path)) this.#records = new RecordReader(path);
  }

  /** @internal */
  static async open(directory: string): Promise<StudyResults> {
    const summary = (await readResultJson(directory, 'summary.json')) as Summary;
    const manifest = (await readResultJson(directory, 'manifest.json')) as Manifest;
    return new StudyResults(resolve(directory), summary, { ...manifest, models: describeModels(manifest) });
  }

  #explainMissing(answers: string): string {
    if (this.#isDisposed) throw new IsoglossError('DISPOSED', 'This study has been disposed of.');
    return `${answers} need the usage test, which this study lacks. Rerun it on its corpora with --protocol both, shards or usage.`;
  }

  #requireRecords(answers: string): RecordReader {
    if (!this.#records) throw new IsoglossError('BAD_STUDY', this.#explainMissing(answers));
    return this.#records;
  }

  /** Each term as the study's tokenizer gives it. */
  async #normalizeTerms(terms: readonly string[]): Promise<string[]> {
    parseOptions(v.array(nonEmptyStringSchema, 'a list of words'), terms, 'word');
    const tokens = await tokenizeTerms(terms, this.manifest.options as TermOptions);
    return tokens.map((termTokens, index) => joinPhrase(termTokens) || terms[index]);
  }

  /** Like `explainWord`, and reads the inputs only once for all the words. */
  async explainWords(terms: readonly string[]): Promise<WordExplanation[]> {
    const words = await this.#normalizeTerms(terms);
    const { directory, manifest, summary } = this;
    const records = this.#records;
    if (!records) {
      const note = this.#explainMissing('Counts, usage distances, neighbors, collocates and examples');
      const { explainFromCsv } = await import('./stored-words.js');
      return Promise.all(words.map((word) => explainFromCsv(directory, summary.comparisons, word, note)));
    }
    const explained = words.map((word) => explainFromRecords(records, summary.comparisons, word));
    const { inputFields } = records.read('index');
    const notes = await findVerbatimExamples(
      explained.flatMap(({ requests }) => requests.flat()),
      { directory, manifest, inputFields },
    );
    return explained.map(({ explanation, requests }) => ({
      ...explanation,
      varieties: explanation.varieties.map((variety, index) => ({
        ...variety,
        examples: requests[index].flatMap(({ found }) => found?.example ?? []),
      })),
      notes,
    }));
  }

  /** Counts, distances, neighbors, collocates and verbatim examples of a word in each variety. */
  async explainWord(word: string): Promise<WordExplanation> {
    return (await this.explainWords([word]))[0];
  }

  /** The words that `to` uses as `from` uses `word`, best first. Empty if `word` is too rare in `from`. */
  async findCounterparts(word: string, options: CounterpartOptions): Promise<Counterpart[]> {
    const { varieties } = this.summary;
    const varietySchema = enumSchema(...varieties);
    const { from, to, k } = parseOptions(
      strictObjectSchema({ from: varietySchema, to: varietySchema, k: defineNeighborCount(10) }),
      options,
    );
    const [normalized] = await this.#normalizeTerms([word]);
    return findCounterpartsInRecords(
      this.#requireRecords('Counterparts'),
      normalized,
      varieties.indexOf(from),
      varieties.indexOf(to),
      k,
    );
  }

  /** Each word's usage distance: between the two varieties, or the mean over all pairs. Undefined if not tested. */
  async getUsageDistances(terms: readonly string[]): Promise<(number | undefined)[]> {
    const words = await this.#normalizeTerms(terms);
    const records = this.#requireRecords('Usage distances');
    const table = records.read('variation')?.table ?? records.read('comparison/0');
    const distances = getColumnValues(table, 'usageDistance');
    const distanceOfWord = new Map(table.words.map((word, row) => [word, Number(distances[row])]));
    return words
      .map((word) => distanceOfWord.get(word))
      .map((distance) => (Number.isNaN(distance) ? undefined : distance));
  }

  async loadModel(selector: ModelSelector = {}): Promise<Model> {
    const { variety = null, protocol, index } = parseOptions(selectorSchema, selector);
    const { models } = this.manifest;
    const found = models.find(
      (model) => model.variety === variety && model.index === index && model.protocol === (protocol ?? model.protocol),
    );
    if (found) return load(resolve(this.directory, found.file));
    const available = new Set(models.map((model) => `${model.variety ?? 'no variety'} (${model.protocol})`));
    throw new IsoglossError(
      'BAD_OPTION',
      `The study has no model for ${JSON.stringify(selector)}. It has models for: ${[...available].join(', ')}.`,
    );
  }

  dispose(): void {
    this.#records?.[Symbol.dispose]();
    [this.#records, this.#isDisposed] = [undefined, true];
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

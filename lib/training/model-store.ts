// The finished models of a study. A file's name holds all that its bytes depend on, so a stale one is never found.
import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { checkWritable, createDirectory, removeTempFiles } from '../io/write';
import { saveModel } from '../model/formats/save';
import type { WordVectors } from '../model/search';
import { sum } from '../stats/descriptive';
import { describeCheckpoint } from './checkpoint';
import { type SchedulerOptions, trainModels } from './scheduler';
import { countTrainingTokens, type TrainingJob } from './train-model';

export interface StoredJob extends TrainingJob {
  /** Changes with the text and with any option that changes the model. */
  key: string;
}

export type StoreOptions = SchedulerOptions & { checkpointSeconds: number };

const formatVersion = 1;
const modelNamePattern = /^[0-9a-f]{32}-\w+\.w2v$/;
const getCheckpointPath = (modelPath: string) => `${modelPath}.checkpoint`;

export class ModelStore {
  private readonly directory: string;

  constructor(outputDirectory: string) {
    this.directory = join(outputDirectory, 'models', `v${formatVersion}`);
  }

  async create(): Promise<void> {
    await checkWritable(join(await createDirectory(this.directory), 'model'));
  }

  getModelPath(key: string, architecture: string): string {
    return join(this.directory, `${key}-${architecture}.w2v`);
  }

  private async listModelNames(): Promise<string[]> {
    return (await readdir(this.directory).catch(() => [])).filter((name) => modelNamePattern.test(name));
  }

  /** One job for each model that is missing for `architecture` or, without one, for every architecture. */
  async findPendingJobs<Job extends StoredJob>(jobs: readonly Job[], architecture?: string): Promise<Job[]> {
    const names = await this.listModelNames();
    const matching = names.filter((name) => architecture === undefined || name.endsWith(`-${architecture}.w2v`));
    const finishedKeys = new Set(matching.map((name) => name.split('-', 1)[0]));
    return [...new Map(jobs.map((job) => [job.key, job])).values()].filter(({ key }) => !finishedKeys.has(key));
  }

  /**
   * Trains the missing models, each from its checkpoint if it has one, and stores their word vectors. `onTrained` gets
   * those vectors while they are being saved.
   */
  async trainMissing(
    jobs: readonly StoredJob[],
    options: StoreOptions,
    onTrained?: (key: string, model: WordVectors, savePromise: Promise<void>) => void,
  ): Promise<void> {
    const [{ architecture, gpu }] = options.devices;
    const locate = (key: string) => ({ path: getCheckpointPath(this.getModelPath(key, architecture)), key });
    const pendingJobs = (await this.findPendingJobs(jobs, architecture)).map((job) => ({
      ...job,
      path: this.getModelPath(job.key, architecture),
      checkpoint: describeCheckpoint(job.subcorpus.fingerprint, job.hyperparameters, options.checkpointSeconds, locate),
    }));
    const completedTokenCount = sum(jobs.map(countTrainingTokens)) - sum(pendingJobs.map(countTrainingTokens));
    const storeModel = async (model: WordVectors, { path, checkpoint }: (typeof pendingJobs)[number]) => {
      await saveModel(model, path, { durable: true });
      for (const stored of [checkpoint, ...checkpoint.predecessors]) await rm(stored.path, { force: true });
    };
    let lastSave = Promise.resolve();
    try {
      await trainModels(pendingJobs, { ...options, completedTokenCount }, (trained, job) => {
        using model = trained;
        const vectors = { words: model.words, dim: model.dim, vectors: model.vectors };
        const previousSave = lastSave;
        lastSave = storeModel(vectors, job);
        lastSave.catch(() => undefined);
        onTrained?.(job.key, vectors, lastSave);
        // A GPU trains a model in about the time that a disk needs to sync it, so it does not wait for this save.
        return gpu === undefined ? lastSave : previousSave;
      });
    } finally {
      await Promise.allSettled([lastSave]);
    }
    await lastSave;
  }

  /** Removes what a killed run left behind: temporary files, and checkpoints of finished models. */
  async removeStaleFiles(): Promise<void> {
    await removeTempFiles(this.directory);
    for (const name of await this.listModelNames()) {
      const path = getCheckpointPath(join(this.directory, name));
      if (existsSync(path)) await rm(path);
    }
  }
}

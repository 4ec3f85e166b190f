// A study's models, trained before the analysis needs them or, on a GPU, while it runs.
import type { Progress, RunOptions } from '../common/progress';
import { load } from '../model/load';
import type { WordVectors } from '../model/search';
import { getAvailableMemory } from '../native/devices';
import type { StudyJob } from '../planning/jobs';
import type { ModelStore, StoreOptions } from '../training/model-store';

const maxCachedBytes = 256e6;

export class StudyModels implements AsyncDisposable {
  /** The threads and the progress callback that the analysis may use. */
  readonly analysisOptions: { thread: number } & Pick<RunOptions, 'onProgress'>;
  private readonly cancellation = new AbortController();
  private backgroundTraining?: Promise<void>;
  /** By key, the models that background training has yet to finish. */
  private readonly unfinished = new Map<string, PromiseWithResolvers<void>>();
  private readonly savePromises = new Map<string, Promise<void>>();
  /** By key, models that were just trained. Each is dropped when it is read. */
  private readonly cache = new Map<string, WordVectors>();
  private freeCacheBytes = Math.min(maxCachedBytes, getAvailableMemory() / 16);

  constructor(
    private readonly store: ModelStore,
    private readonly options: StoreOptions,
  ) {
    // Two phases at once would make a progress bar alternate between them.
    const onProgress = (progress: Progress) => {
      if (this.unfinished.size === 0) options.onProgress?.(progress);
    };
    this.analysisOptions = { thread: options.thread, onProgress };
  }

  getPath({ key }: StudyJob): string {
    return this.store.getModelPath(key, this.options.devices[0].architecture);
  }

  /** Starts to train `jobs` in order, and reserves `analysisThreadCount` threads for the analysis. */
  async startBackgroundTraining(jobs: readonly StudyJob[], analysisThreadCount: number): Promise<void> {
    const { devices, thread, signal } = this.options;
    const pendingJobs = await this.store.findPendingJobs(jobs, devices[0].architecture);
    if (pendingJobs.length === 0) return;
    for (const { key } of pendingJobs) this.unfinished.set(key, Promise.withResolvers());
    this.analysisOptions.thread = analysisThreadCount;
    this.backgroundTraining = this.trainMissing(jobs, {
      ...this.options,
      thread: thread - analysisThreadCount,
      signal: AbortSignal.any([this.cancellation.signal, ...(signal ? [signal] : [])]),
    });
    // `loadVectors` or `waitUntilStored` throws the error.
    this.backgroundTraining.catch(() => undefined);
  }

  /** Trains the missing models of `jobs`, unless background training has started. */
  async prepareModels(jobs: readonly StudyJob[]): Promise<void> {
    if (!this.backgroundTraining) await this.trainMissing(jobs, this.options);
  }

  private trainMissing(jobs: readonly StudyJob[], options: StoreOptions): Promise<void> {
    return this.store.trainMissing(jobs, options, (key, model, savePromise) => {
      if (model.vectors.byteLength <= this.freeCacheBytes) {
        this.freeCacheBytes -= model.vectors.byteLength;
        this.cache.set(key, model);
      }
      this.savePromises.set(key, savePromise);
      this.unfinished.get(key)?.resolve();
      this.unfinished.delete(key);
    });
  }

  /** Waits for the model of `job` if it is still being trained. */
  async loadVectors(job: StudyJob): Promise<WordVectors> {
    const unfinished = this.unfinished.get(job.key);
    if (unfinished) await Promise.race([unfinished.promise, this.backgroundTraining]);
    const model = this.cache.get(job.key);
    if (model) {
      this.cache.delete(job.key);
      this.freeCacheBytes += model.vectors.byteLength;
      return model;
    }
    await this.savePromises.get(job.key);
    return load(this.getPath(job), { thread: this.analysisOptions.thread, signal: this.options.signal });
  }

  async waitUntilStored(): Promise<void> {
    await this.backgroundTraining;
  }

  /** Stops background training, and waits for its checkpoints. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.cancellation.abort();
    await Promise.allSettled([this.backgroundTraining]);
  }
}

// Trains a batch of models, several at a time where one alone would leave the hardware idle.
import { setMaxListeners } from 'node:events';
import type { ChosenDevice } from '../common/device';
import { createProgressReporter, type ProgressReporter, type RunOptions } from '../common/progress';
import type { Model } from '../model/model';
import { getAvailableMemory } from '../native/devices';
import { sum } from '../stats/descriptive';
import { countTrainingTokens, type TrainingJob, trainModel } from './train-model';

export interface SchedulerOptions extends RunOptions {
  /** All of one architecture. */
  devices: readonly ChosenDevice[];
  thread: number;
  /** Tokens of the batch's models that an earlier run finished, which progress counts as done. */
  completedTokenCount?: number;
  droppedWords?: number;
}

/** A job's peak memory: a word has about three input rows and four other rows, and a step two per token. */
export function estimateMemoryBytes({ subcorpus, hyperparameters }: TrainingJob): number {
  const { dim, bucket, stepSize } = hyperparameters;
  const wordCount = subcorpus.words.length;
  const rowCount = 5 * wordCount + Math.min(bucket, 2 * wordCount) + 2 * stepSize;
  return 4 * dim * rowCount + 400 * wordCount + sum(subcorpus.counts) / 2;
}

/** What a GPU adds: a half-precision row per gradient of a step, and an index for a group of up to 8 steps. */
function estimateGpuStepBytes({ hyperparameters: { dim, stepSize } }: TrainingJob): number {
  return 8 * dim * stepSize + 800 * Math.min(8 * stepSize, 2 ** 19);
}

/** How many models like `job` each device should train at once. */
export function chooseConcurrency(
  job: TrainingJob,
  { devices, thread }: SchedulerOptions,
  availableBytes = getAvailableMemory(),
): number {
  const [device] = devices;
  const { stepSize } = job.hyperparameters;
  const memoryBytes = Math.min(availableBytes / devices.length, device.memoryBytes);
  const maxByMemory = Math.floor(memoryBytes / 2 / estimateMemoryBytes(job));
  if (device.gpu === undefined) {
    // CPU threads that share a small step lose up to a quarter of their time passing rows to each other.
    return Math.max(1, Math.min(Math.ceil(thread / Math.max(1, stepSize / 16_384)), maxByMemory));
  }
  // A short model's steps do not fill a GPU, and its setup on the host can take longer than its training. CUDA has 8
  // hardware queues by default. A long model needs only a second one, to train during its setup.
  const gpuConcurrency = countTrainingTokens(job) < 1e9 ? 8 : 2;
  const maxByGpuMemory = Math.floor(device.memoryBytes / 2 / (estimateMemoryBytes(job) + estimateGpuStepBytes(job)));
  return Math.max(1, Math.min(gpuConcurrency, maxByMemory, maxByGpuMemory));
}

interface RunningJob {
  device: ChosenDevice;
  concurrency: number;
  memoryBytes: number;
}

/** The least loaded device on which `job` exceeds neither a job's concurrency nor the host's memory. */
function findFreeDevice(
  job: Omit<RunningJob, 'device'>,
  runningJobs: readonly RunningJob[],
  devices: readonly ChosenDevice[],
  availableBytes: number,
): ChosenDevice | undefined {
  const totalBytes = sum([job, ...runningJobs].map(({ memoryBytes }) => memoryBytes));
  if (runningJobs.length > 0 && totalBytes > availableBytes) return undefined;
  return devices
    .map((device) => ({ device, peers: runningJobs.filter((other) => other.device === device) }))
    .sort((a, b) => a.peers.length - b.peers.length)
    .find(({ peers }) => [job, ...peers].every(({ concurrency }) => peers.length < concurrency))?.device;
}

/** Trains each job, and hands its model to `onModel`, which then owns it. */
export async function trainModels<Job extends TrainingJob>(
  jobs: readonly Job[],
  options: SchedulerOptions,
  onModel: (model: Model, job: Job) => Promise<void> | void,
): Promise<void> {
  if (jobs.length === 0) return;
  const { devices, thread, completedTokenCount = 0, droppedWords = 0 } = options;
  const totalTokenCount = completedTokenCount + sum(jobs.map(countTrainingTokens));
  const pendingJobs = [...jobs];
  const runningJobs: Job[] = [];
  // One failure stops the other jobs, and nothing returns until they have stopped.
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  setMaxListeners(0, signal);
  let report: ProgressReporter | undefined;
  const tokenCounts = new Map<Job, { done: number; trained: number }>();

  async function runJob(job: Job, device: ChosenDevice): Promise<void> {
    runningJobs.push(job);
    const tokenCount = countTrainingTokens(job);
    const model = await trainModel(job, {
      device,
      droppedWords,
      signal,
      getThreadCount: () => Math.max(1, Math.floor((thread + runningJobs.indexOf(job)) / runningJobs.length)),
      onProgress({ startFraction, fraction, loss }) {
        tokenCounts.set(job, { done: fraction * tokenCount, trained: (fraction - startFraction) * tokenCount });
        const counts = [...tokenCounts.values()];
        const overallFraction = (completedTokenCount + sum(counts.map(({ done }) => done))) / totalTokenCount;
        report ??= createProgressReporter('training', options, overallFraction);
        report({ fraction: overallFraction, words: sum(counts.map(({ trained }) => trained)), loss, device });
      },
    });
    const sharesTables = (other: Job) => other !== job && other.subcorpus === job.subcorpus;
    if (!pendingJobs.some(sharesTables)) job.subcorpus.handle.releaseTables();
    await onModel(model, job);
    runningJobs.splice(runningJobs.indexOf(job), 1);
  }

  // Measured once, since a later measurement would count the running jobs twice.
  const availableBytes = getAvailableMemory();
  const completions = new Map<Promise<void>, RunningJob>();
  for (const job of jobs) {
    const demand = {
      concurrency: chooseConcurrency(job, options, availableBytes),
      memoryBytes: estimateMemoryBytes(job),
    };
    let device;
    while (!(device = findFreeDevice(demand, [...completions.values()], devices, availableBytes))) {
      await Promise.race(completions.keys());
    }
    if (failure.signal.aborted) break;
    pendingJobs.shift();
    const completion: Promise<void> = runJob(job, device)
      .catch((error: unknown) => {
        failure.abort(error);
      })
      .finally(() => completions.delete(completion));
    completions.set(completion, { ...demand, device });
  }
  await Promise.all(completions.keys());
  failure.signal.throwIfAborted();
}

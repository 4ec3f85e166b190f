// A checkpoint is one line of JSON, then the trainer's state as raw bytes.
import { existsSync } from 'node:fs';
import * as v from 'valibot';
import { IsoglossError } from '../common/errors';
import { type BufferedReader, withFileReader } from '../io/reader';
import { writeFileAtomic } from '../io/write';
import type { Trainer } from '../native/trainer';
import type { Hyperparameters } from '../native/types';
import { computeModelKey } from './hyperparameters';

export interface Checkpoint {
  path: string;
  /** Stands for the text, the options and the device's architecture. */
  key: string;
  seconds: number;
  /** Checkpoints of the same run by an earlier trainer, whose weights training continues from. */
  predecessors: { path: string; key: string; stepSize: number }[];
}

/** `locate` gives the file of a model key's checkpoint, and the key in its header. */
export function describeCheckpoint(
  textFingerprint: Buffer,
  hyperparameters: Hyperparameters,
  seconds: number,
  locate: (modelKey: string) => { path: string; key: string },
): Checkpoint {
  // The default step size of trainer version 1 was at most 32,768.
  const stepSizes = new Set([hyperparameters.stepSize, Math.min(hyperparameters.stepSize, 32_768)]);
  const predecessors = Array.from(stepSizes, (stepSize) => ({
    ...locate(computeModelKey(textFingerprint, { ...hyperparameters, stepSize }, 1)),
    stepSize,
  }));
  return { ...locate(computeModelKey(textFingerprint, hyperparameters)), seconds, predecessors };
}

const signature = '{"format":"isogloss checkpoint",';
const version = 1;
const headerSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ version: v.number(), key: v.string(), fraction: v.number() }),
);
const stateChunkBytes = 1 << 24;

export async function writeCheckpoint({ path, key }: Checkpoint, trainer: Trainer): Promise<void> {
  const { stateBytes } = trainer.sizes;
  async function* serialize() {
    const { fraction } = trainer.getProgress();
    yield Buffer.from(`${signature}${JSON.stringify({ version, key, fraction }).slice(1)}\n`);
    for (let offset = 0; offset < stateBytes; offset += stateChunkBytes) {
      const chunk = Buffer.allocUnsafe(Math.min(stateChunkBytes, stateBytes - offset));
      await trainer.readState(offset, chunk);
      yield chunk;
    }
  }
  await writeFileAtomic(path, serialize(), { durable: true });
}

const createCheckpointError = (path: string, reason: string) =>
  new IsoglossError('BAD_CHECKPOINT', `${path} ${reason}. Name another checkpoint, or delete this one to start over.`);

async function readHeader(path: string, reader: BufferedReader) {
  const line = (await reader.readUntil(0x0a, 1024))?.toString();
  if (!line?.startsWith(signature)) throw createCheckpointError(path, 'is not an isogloss checkpoint');
  const header = v.safeParse(headerSchema, line);
  if (!header.success) throw createCheckpointError(path, 'has a damaged header');
  if (header.output.version !== version) throw createCheckpointError(path, 'was written by a newer isogloss');
  return header.output;
}

/** A state ends with the step's index in its epoch and in the run. Every step size visits the text in one order. */
async function convertStepIndex(trainer: Trainer, storedStepSize: number): Promise<void> {
  const { stateBytes, stepSize } = trainer.sizes;
  const index = Buffer.alloc(8);
  await trainer.readState(stateBytes - 16, index);
  index.writeBigUInt64LE((index.readBigUInt64LE() * BigInt(storedStepSize)) / BigInt(stepSize));
  await trainer.writeState(stateBytes - 16, index);
}

/** Restores the trainer if the checkpoint exists, and returns the fraction of training that is done. */
export async function restoreCheckpoint(
  checkpoint: Checkpoint,
  trainer: Trainer,
  signal?: AbortSignal,
): Promise<number> {
  const { stateBytes, stepSize } = trainer.sizes;
  const candidates = [{ ...checkpoint, stepSize }, ...checkpoint.predecessors];
  const path = candidates.find((candidate) => existsSync(candidate.path))?.path;
  if (path === undefined) return 0;
  return withFileReader(path, signal, async (reader) => {
    const header = await readHeader(path, reader);
    const stored = candidates.find(({ key }) => key === header.key);
    if (!stored) {
      throw createCheckpointError(path, 'is from a run with another corpus, other options or another kind of device');
    }
    for (let offset = 0; offset < stateBytes; offset += stateChunkBytes) {
      const chunk = Buffer.allocUnsafe(Math.min(stateChunkBytes, stateBytes - offset));
      if (!(await reader.readInto(chunk))) throw createCheckpointError(path, 'is truncated');
      await trainer.writeState(offset, chunk);
    }
    await convertStepIndex(trainer, stored.stepSize);
    return header.fraction;
  });
}

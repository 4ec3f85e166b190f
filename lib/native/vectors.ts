// Native operations on word vectors.
import type { Device } from '../common/device';
import { IsoglossError } from '../common/errors';
import { formatInteger } from '../common/format';
import { type Execution, loadAddon, waitForJob } from './addon';
import type { SearchRequest, SubwordOptions } from './types';

export interface ExecutionOptions extends Execution {
  device: Device;
}

/** Exact cosine search. `ids` (rows, padded with -1) and `scores` are [queryCount, k], best first. */
export async function searchNeighbors(
  request: SearchRequest,
  { device, thread, signal }: ExecutionOptions,
): Promise<{ k: number; ids: Int32Array; scores: Float32Array }> {
  const k = Math.max(1, Math.min(request.k, request.isCandidate.length));
  const size = request.ownRows.length * k;
  if (size > 2 ** 31) {
    throw new IsoglossError(
      'OUT_OF_MEMORY',
      `${formatInteger(size)} neighbors are too many at once. Lower k, or ask for fewer words.`,
    );
  }
  const [ids, scores] = [new Int32Array(size), new Float32Array(size)];
  await waitForJob(loadAddon().neighbors(thread, { ...request, k }, device, ids, scores), signal);
  return { k, ids, scores };
}

/** Creates a GPU's context and buffers ahead of its first job, which reports any failure. */
export async function initializeDevice(device: Device): Promise<void> {
  if (device.gpu === undefined) return;
  const rows = Float32Array.of(1);
  const request = { dim: 1, k: 1, rows, isCandidate: Uint8Array.of(1), queries: rows, ownRows: Int32Array.of(-1) };
  await searchNeighbors(request, { device, thread: 1 }).catch(() => undefined);
}

export const computeSubwordBuckets = (word: Uint8Array, options: SubwordOptions): Uint32Array =>
  loadAddon().subwordBuckets(word, options);

/** Fills `vectors` [wordCount, dim] from fastText's `input` matrix. Each of `encodedWords` is followed by a newline. */
export function composeWordVectors(
  encodedWords: Uint8Array,
  options: SubwordOptions & { dim: number },
  input: Float32Array,
  vectors: Float32Array,
  { thread, signal }: Execution,
): Promise<void> {
  return waitForJob(loadAddon().composeWords(thread, encodedWords, options, input, vectors), signal);
}

import { setImmediate } from 'node:timers/promises';
import { throwIfAborted } from './errors';

/** Long work on the JavaScript thread awaits this often, so that other work runs and an abort is noticed. */
export type YieldPoint = () => Promise<void>;

// Each callback of a concurrent training job can wait this long, and a GPU trains a small model in tens of milliseconds.
const yieldIntervalMs = 2;

export function createYieldPoint(signal?: AbortSignal): YieldPoint {
  let lastYieldTime = performance.now();
  return async () => {
    if (performance.now() - lastYieldTime > yieldIntervalMs) {
      await setImmediate();
      lastYieldTime = performance.now();
    }
    throwIfAborted(signal);
  };
}

/** For many short calls of `visit`. */
export async function forEachWithYield(
  count: number,
  yieldPoint: YieldPoint,
  visit: (index: number) => void,
): Promise<void> {
  for (let index = 0; index < count; index++) {
    if (index % 64 === 0) await yieldPoint();
    visit(index);
  }
}

/** For a few long calls of `transform`. */
export async function mapWithYield<T, U>(
  items: readonly T[],
  yieldPoint: YieldPoint,
  transform: (item: T) => U | Promise<U>,
): Promise<U[]> {
  const results = [];
  for (const item of items) {
    await yieldPoint();
    results.push(await transform(item));
  }
  return results;
}

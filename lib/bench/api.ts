import type { BenchReport } from './bench';
import type { BenchOptions } from './options';

/** Measures training, search, reading and model files, each beside its peers where those are installed. */
export async function bench(options: BenchOptions = {}): Promise<BenchReport> {
  return (await import('./bench.js')).bench(options);
}

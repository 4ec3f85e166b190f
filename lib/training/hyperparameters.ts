// What a model's bytes depend on, and the key that names it.
import { createHash } from 'node:crypto';
import { IsoglossError } from '../common/errors';
import { formatBytes, formatInteger } from '../common/format';
import { getMemoryLimit } from '../native/devices';
import type { Hyperparameters } from '../native/types';
import { modelEntries } from '../options/schemas';

/** Raise this with any change that alters the bytes for given hyperparameters, so that stored work is not mixed with new. */
const trainerVersion = 2;
const tileNegatives = 128;

/** Picks the hyperparameters out of validated options, and checks them against each other. */
export function resolveHyperparameters(settings: Omit<Hyperparameters, 'negativeGroups'>): Hyperparameters {
  const { dim, ws, epoch, neg, lr, minCount, minn, maxn, t, seed, shuffle, stepSize } = settings;
  const bucket = maxn === 0 ? 0 : settings.bucket;
  if (maxn > 0 && (minn > maxn || bucket === 0)) {
    const fault = bucket === 0 ? 'bucket is 0' : `minn (${minn}) is above maxn (${maxn})`;
    throw new IsoglossError(
      'BAD_OPTION',
      `There can be no subwords, as ${fault}. To train without them, set maxn to 0.`,
    );
  }
  const bucketBytes = 4 * bucket * dim;
  if (bucket > modelEntries.bucket.default && bucketBytes > getMemoryLimit()) {
    throw new IsoglossError(
      'OUT_OF_MEMORY',
      `A model with ${formatInteger(bucket)} buckets of dim ${dim} needs ${formatBytes(bucketBytes)} of memory, ` +
        `and this machine has ${formatBytes(getMemoryLimit())}. Lower bucket or dim.`,
    );
  }
  // Each centre still meets as many negatives as fastText draws for it on average.
  const negativeGroups = [4, 2].find((groups) => tileNegatives / groups >= neg * (ws + 1)) ?? 1;
  return { dim, ws, epoch, neg, lr, minCount, minn, maxn, bucket, t, seed, shuffle, stepSize, negativeGroups };
}

/** Names all that a model's bytes depend on, but for the device's architecture. */
export function computeModelKey(
  textFingerprint: Buffer,
  hyperparameters: Hyperparameters,
  version = trainerVersion,
): string {
  // Stored keys do not name a single group.
  const named = Object.entries(hyperparameters).filter(([name, value]) => name !== 'negativeGroups' || value > 1);
  const settings = JSON.stringify([version, named.sort()]);
  return createHash('sha256').update(textFingerprint).update(settings).digest('hex').slice(0, 32);
}

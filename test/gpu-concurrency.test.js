// How many models the scheduler trains at once on a GPU.
const { chooseConcurrency } = require('../dist/training/scheduler');

const createJob = (tokenCount, stepSize) => ({
  subcorpus: { words: new Array(10_000), counts: [tokenCount] },
  hyperparameters: { dim: 100, bucket: 2_000_000, epoch: 20, stepSize },
});

test.each([
  ['a short model', 8, createJob(5e5, 4096), 80e9, 100e9],
  ['a long model', 2, createJob(1e9, 65_536), 80e9, 100e9],
  ["large steps that fill the GPU's memory", 3, createJob(9e6, 65_536), 4e9, 100e9],
  ['little host memory', 1, createJob(5e5, 4096), 80e9, 1e7],
])('%s gives a concurrency of %i', (_, expected, job, memoryBytes, hostBytes) => {
  expect(chooseConcurrency(job, { devices: [{ gpu: 0, memoryBytes }], thread: 4 }, hostBytes)).toBe(expected);
});

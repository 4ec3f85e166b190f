// On a GPU, a study analyzes finished models while the rest train. The GPU is the host emulation.
const fs = require('node:fs');
const path = require('node:path');
const { chooseAnalysisThreadCount } = require('../dist/planning/resources');
const { createTempDirectory, emulatedGpuEnv, runNode } = require('./support');

const tempPath = createTempDirectory();
const varieties = Object.fromEntries(
  ['north', 'south'].map((name) => [name, path.join(__dirname, 'fixtures', '0.2.0', `${name}.jsonl`)]),
);
const trainingOptions = { dim: 4, epoch: 1, neg: 2, ws: 1, maxn: 0, minCount: 1, t: 0.0005 };
const options = { ...trainingOptions, varieties, k: 5, shards: 4, shuffles: 2 };

/** Runs a study in a child process. `callbacks` is source code that can use `phases`, `controller` and `out`. */
function runStudy(name, changes, { callbacks = '', env } = {}) {
  const script = `
    const [phases, controller, out] = [[], new AbortController(), ${JSON.stringify(tempPath(name))}];
    const onProgress = ({ phase }) => phase === phases.at(-1) || phases.push(phase);
    const options = ${JSON.stringify({ ...options, device: 'cuda', ...changes })};
    require('.').study({ ...options, out, onProgress, signal: controller.signal, ${callbacks} }).then(
      () => console.log(JSON.stringify({ phases })),
      ({ code, message }) => console.log(JSON.stringify({ code, message })),
    );`;
  const { stdout, stderr, status } = runNode(['-e', script], { env: { ...emulatedGpuEnv, ...env } });
  expect(status === 0 || stderr).toBe(true);
  return JSON.parse(stdout);
}

const listModels = (name) => fs.readdirSync(tempPath(`${name}/models/v1`)).sort();
const readResults = (name) =>
  ['summary.json', 'words.csv', 'study.db', ...listModels(name).map((file) => `models/v1/${file}`)].map((file) =>
    fs.readFileSync(tempPath(`${name}/${file}`), 'latin1'),
  );

describe('a study with background training', () => {
  let sequential;
  beforeAll(() => {
    sequential = runStudy('sequential', { thread: 1 });
  });

  test('has one training phase, and the results of a sequential study', () => {
    expect(sequential.phases.filter((phase) => phase === 'training')).toHaveLength(2);
    expect(runStudy('overlapped', { thread: 8 })).toEqual({ phases: ['reading', 'training', 'comparing', 'writing'] });
    expect(readResults('overlapped')).toEqual(readResults('sequential'));
  });

  test.each([
    ['an abort', 'onFindings: () => controller.abort()', { code: 'ABORT_ERR' }],
    ['an error', "onFindings() { throw new Error('from the callback'); }", { message: 'from the callback' }],
  ])('stops on %s, and resumes to the same results', (name, callbacks, expected) => {
    expect(runStudy(name, { thread: 8 }, { callbacks })).toMatchObject(expected);
    expect(listModels(name).filter((file) => file.endsWith('.partial'))).toEqual([]);
    expect(runStudy(name, { thread: 8 })).toHaveProperty('phases');
    expect(readResults(name)).toEqual(readResults('sequential'));
  });

  test('rejects with a failure of the GPU', () => {
    expect(runStudy('failed', { thread: 8 }, { env: { EMULATED_LAUNCH_ERROR: '700' } }).code).toBe('DEVICE_FAILED');
  });

  test('rejects if a model cannot be saved', () => {
    const callbacks = `onProgress: ({ phase }) =>
      phase === 'training' && require('node:fs').rmSync(out + '/models', { recursive: true, force: true })`;
    expect(runStudy('unsaved', { thread: 8 }, { callbacks }).code).toBe('WRITE_FAILED');
  });
});

test('an unavailable GPU is reported, although reading has started', () => {
  expect(runStudy('unavailable', {}, { env: { EMULATED_GPUS: '0' } }).code).toBe('DEVICE_UNAVAILABLE');
});

describe('chooseAnalysisThreadCount', () => {
  const job = {
    subcorpus: { words: ['a'], counts: Float64Array.of(1) },
    hyperparameters: { dim: 100, bucket: 10, stepSize: 4096 },
  };
  const plan = { jobs: [job], varieties: [], comparisons: [] };
  const gpu = { gpu: 0, memoryBytes: 8e10 };
  test.each([
    ['a GPU and 16 threads', [gpu], 16, 1e11, 8],
    ['the CPU', [{ memoryBytes: 8e10 }], 16, 1e11, 0],
    ['too few threads for one GPU', [gpu], 6, 1e11, 0],
    ['too few threads for three GPUs', [gpu, gpu, gpu], 16, 1e11, 0],
    ['little host memory', [gpu], 16, 5e8, 0],
    ['little GPU memory', [{ gpu: 0, memoryBytes: 5e8 }], 16, 1e11, 0],
  ])('with %s', (_, devices, thread, availableBytes, expected) => {
    expect(chooseAnalysisThreadCount(plan, { devices, thread, dim: 100, k: 50 }, availableBytes)).toBe(expected);
  });
});

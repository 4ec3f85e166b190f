// Files that released versions wrote, on the baseline x64 instruction set.
const fs = require('node:fs');
const path = require('node:path');
const Papa = require('papaparse');
const { load, openStudy } = require('..');
const { readCorpus } = require('../dist/corpus/read');
const { resolveInputs } = require('../dist/corpus/sources');
const { getCpuDevice } = require('../dist/native/devices');
const { Trainer } = require('../dist/native/trainer');
const { parseOptions } = require('../dist/options/schemas');
const { describeCheckpoint, restoreCheckpoint, writeCheckpoint } = require('../dist/training/checkpoint');
const { resolveHyperparameters } = require('../dist/training/hyperparameters');
const { trainSchema } = require('../dist/training/train-options');
const {
  runCli,
  describeIf,
  fastOptions,
  generateText,
  readDirectoryTree,
  toCliFlags,
  createTempDirectory,
} = require('./support');

const tempPath = createTempDirectory();

test('a checkpoint of trainer version 1 continues from the same position at a larger default step size', async () => {
  const { store, tokens } = await readCorpus(
    (await resolveInputs(tempPath('corpus.txt', generateText(250_000)))).map((input) => ({
      input,
      fields: [],
      onDocument: () => 1,
    })),
    { tokenize: 'whitespace' },
  );
  using cleanup = new DisposableStack();
  cleanup.use(store);
  const defaults = parseOptions(trainSchema, { ...fastOptions, epoch: 1, t: 1 });
  const subcorpus = await store.scanSubcorpus(Float64Array.of(0, tokens), { ...defaults, fingerprint: true });
  const createTrainer = async (stepSize) =>
    cleanup.use(
      await Trainer.create(subcorpus, resolveHyperparameters({ ...defaults, stepSize }), getCpuDevice(), { thread: 1 }),
    );
  async function runSteps(trainer, count) {
    for (let step = 0; step < count; step++) await trainer.runSteps(0, { thread: 1 }, () => {});
    return trainer.getProgress().fraction;
  }
  const checkpoint = describeCheckpoint(
    subcorpus.fingerprint,
    resolveHyperparameters({ ...defaults, stepSize: 65_536 }),
    0,
    (key) => ({ path: tempPath(key), key }),
  );
  const released = await createTrainer(32_768);
  const storedFraction = await runSteps(released, 4);
  await writeCheckpoint(
    checkpoint.predecessors.find(({ stepSize }) => stepSize === 32_768),
    released,
  );

  const resumed = await createTrainer(65_536);
  expect(await restoreCheckpoint(checkpoint, resumed)).toBe(storedFraction);
  expect(await runSteps(resumed, 1)).toBe(await runSteps(await createTrainer(65_536), 3));
});

describeIf(process.arch === 'x64')('files of 0.2.0:', () => {
  const readJson = (name) => JSON.parse(fs.readFileSync(tempPath(name), 'utf8'));
  const runCommand = (args, options) =>
    runCli([...args, ...toCliFlags({ dim: 4, neg: 5, t: 1, device: 'cpu', ...options })], {
      cwd: tempPath(),
      env: { ISOGLOSS_SIMD: 'baseline' },
    });
  const runStudyCommand = (out) =>
    runCommand(['study', 'north=north.jsonl', 'south=south.jsonl', '--no-deduplicate'], {
      epoch: 8,
      maxn: 0,
      k: 5,
      minCount: 1,
      shards: 4,
      shuffles: 2,
      boundaries: 'lines',
      out,
    });
  const runStudy = (out) =>
    expect(runStudyCommand(out)).toMatchObject({ status: 0, stderr: expect.not.stringContaining('isogloss:') });
  /** The trainer now rescales coordinate 0, and adds floats in another order. */
  async function expectSameModel(name, releasedName) {
    const [actual, released] = await Promise.all([name, releasedName].map((file) => load(tempPath(file))));
    expect(actual.words).toEqual(released.words);
    const scale = actual.vectors[0] / released.vectors[0];
    expect([...actual.vectors]).toEqual(
      Array.from(released.vectors, (value, index) => expect.closeTo(index % actual.dim ? value : scale * value, 4)),
    );
  }
  beforeAll(() => fs.cpSync(path.join(__dirname, 'fixtures', '0.2.0'), tempPath(), { recursive: true }));

  test('a checkpoint resumes to the model that 0.2.0 trains', async () => {
    const { status, stderr } = runCommand(['train', 'north.jsonl'], {
      epoch: 40,
      bucket: 200,
      checkpoint: 'north.checkpoint',
      out: 'resumed.w2v',
    });
    expect([status, stderr]).toEqual([0, expect.not.stringMatching(/training +0%/)]);
    await expectSameModel('resumed.w2v', 'north.w2v');
  });

  test('a checkpoint resumes on text that words now tokenizes differently', async () => {
    const options = { epoch: 40, bucket: 200, minCount: 1, checkpoint: 'punctuated.checkpoint', out: 'resumed.w2v' };
    expect(runCommand(['train', 'north.jsonl', 'punctuated.txt'], options).status).toBe(0);
    await expectSameModel('resumed.w2v', 'punctuated.w2v');
  });

  test('a study opens, and says which answers need a rerun', async () => {
    using results = await openStudy(tempPath('study'));
    const { comparisons, notes } = await results.explainWord('w10');
    expect(comparisons).toMatchObject([{ a: 'north', b: 'south', standsOut: true, excess: expect.any(Number) }]);
    expect(notes).toEqual([expect.stringMatching(/need the usage test.*Rerun/)]);
    await expect(results.findCounterparts('w10', { from: 'north', to: 'south' })).rejects.toMatchObject({
      code: 'BAD_STUDY',
    });
    expect((await results.loadModel({ variety: 'south', protocol: 'shards', index: 3 })).has('w10')).toBe(true);
  });

  test('a rerun of a study keeps its model files, and the same models give the same figures', () => {
    const readWordRows = () =>
      Papa.parse(fs.readFileSync(tempPath('study/words.csv'), 'utf8'), { header: true, skipEmptyLines: true }).data;
    const listModelPaths = () =>
      new Map(
        readJson('study/manifest.json').models.map(({ name, file }) => [
          name,
          tempPath(`study/models/v1/${path.basename(file)}`),
        ]),
      );
    const [expectedRows, releasedPaths] = [readWordRows(), listModelPaths()];
    const [models, [expected]] = [
      readDirectoryTree(tempPath('study/models')),
      readJson('study/summary.json').comparisons,
    ];
    runStudy('study');
    expect(readDirectoryTree(tempPath('study/models'))).toMatchObject(models);

    const paths = listModelPaths();
    for (const [name, file] of releasedPaths) {
      expect(paths.get(name)).not.toBe(file);
      fs.copyFileSync(file, paths.get(name));
    }
    runStudy('study');
    expect(readJson('study/summary.json').comparisons).toMatchObject([expected]);
    expect(readWordRows()).toMatchObject(expectedRows);
  });

  test('a study continues from the checkpoint of an unfinished model', () => {
    const [name] = fs.readdirSync(tempPath('interrupted/models/v1'));
    const checkpoint = tempPath(`interrupted/models/v1/${name}`);
    const bytes = fs.readFileSync(checkpoint);
    fs.writeFileSync(checkpoint, bytes.subarray(0, -1));
    expect(runStudyCommand('interrupted').stderr).toMatch(/checkpoint is truncated/);
    fs.writeFileSync(checkpoint, bytes);
    runStudy('interrupted');
    expect(fs.existsSync(checkpoint)).toBe(false);
  });
});

// Pins the bytes of models and results on the baseline x64 instruction set. A change that alters a hash on purpose
// must raise the trainer's version, or say in the changelog which results change.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { runCli, describeIf, toCliFlags, createTempDirectory } = require('./support');

const tempPath = createTempDirectory();
const getFixture = (name) => path.join(__dirname, 'fixtures', '0.2.0', name);
const hashFile = (file) => createHash('sha256').update(fs.readFileSync(file)).digest('hex').slice(0, 16);
const options = { dim: 12, t: 1, epoch: 3, bucket: 500, device: 'cpu' };

function runCommand(args, changes) {
  const { status, stderr } = runCli([...args, ...toCliFlags({ ...options, ...changes })], {
    env: { ISOGLOSS_SIMD: 'baseline' },
  });
  expect(status === 0 || stderr).toBe(true);
}

describeIf(process.arch === 'x64')('golden hashes', () => {
  test.each([
    ['subwords and 1 negative group', { neg: 50 }, 'eb233b7284da71b1'],
    ['subwords and 2 negative groups', { neg: 10 }, '302b027c6877f585'],
    ['subwords and 4 negative groups', { neg: 5 }, '789e3eeb13b50cb3'],
    ['no subwords', { neg: 5, maxn: 0, t: 0.001 }, 'c411a639d0e1578d'],
  ])('a model with %s', (_, changes, expected) => {
    runCommand(['train', getFixture('north.jsonl')], { ...changes, out: tempPath('model.bin') });
    expect(hashFile(tempPath('model.bin'))).toBe(expected);
  });

  test('a study', () => {
    const varieties = ['north', 'south'].map((name) => `${name}=${getFixture(`${name}.jsonl`)}`);
    const lexicon = tempPath(
      'lexicon.csv',
      `word,size\n${Array.from({ length: 90 }, (_, index) => `w${index},${index % 7}\n`).join('')}`,
    );
    runCommand(['study', ...varieties], {
      neg: 5,
      maxn: 0,
      minCount: 1,
      shards: 4,
      shuffles: 3,
      lexicon,
      out: tempPath('study'),
    });
    expect(['summary.json', 'words.csv'].map((name) => hashFile(tempPath(`study/${name}`)))).toEqual([
      'd5ae436298c18ac2',
      '30c871be805e5976',
    ]);
  });
});

const fs = require('node:fs');
const Papa = require('papaparse');
const { evaluate, openStudy, study } = require('..');
const { UsageDistances, allocateEstimates } = require('../dist/stats/usage-distance');
const { createRng } = require('../dist/common/random');
const { createTempDirectory, matchError, readDirectoryTree, runCli, toCliFlags, toJsonLines } = require('./support');
const { generateProse, proseOptions } = require('./support/prose');

const tempPath = createTempDirectory();
// Topic 0 has the words aoa to aol, topic 1 boa to bol, and so on.
const northRecords = generateProse(1, {
  void: 0,
  stable: 2,
  Victoria: 3,
  1999: 4,
  lift: 5,
  'ice cream': 6,
  hawker: [7, 8, 9, 10],
});
northRecords[3].text += `\n${Array.from({ length: 300 }, (_, index) => `Burst x${index}.`).join(' ')} Seldom seldom.`;
const north = tempPath('north.jsonl', toJsonLines(northRecords));
const south = tempPath(
  'south.jsonl',
  toJsonLines(generateProse(2, { void: 1, stable: 2, victoria: 8, 1999: 9, elevator: 5, 'ice cream': 6 })),
);
const options = { ...proseOptions, varieties: { north, south }, protocol: 'usage' };
const out = tempPath('results');
const readRows = (directory) => {
  const { data } = Papa.parse(fs.readFileSync(`${directory}/words.csv`, 'utf8'), {
    header: true,
    skipEmptyLines: true,
  });
  return new Map(data.map((row) => [row.word, row]));
};
const countOccurrences = (file, word) => fs.readFileSync(file, 'utf8').split(` ${word} `).length - 1;

let usage;
beforeAll(async () => {
  usage = (await study({ ...options, out })).comparisons[0].usage;
});

test('the distance and its jackknife equal a direct computation', () => {
  const rng = createRng('distance');
  const [groupCount, dim] = [10, 3];
  const weights = Float32Array.from({ length: groupCount }, () => 1 + rng());
  const sums = Array.from(weights, (weight, group) =>
    Array.from({ length: dim }, (_, d) => weight * (rng() + Number(d === 0 && group < 5))),
  );
  const dot = (x, y) => x.reduce((total, value, d) => total + value * y[d], 0);
  const sides = [
    [0, 1, 2, 3, 4],
    [5, 6, 7, 8, 9],
  ];
  const computeDistance = (deleted) => {
    const averageProduct = (first, second) => {
      const pairs = first
        .flatMap((g) => second.map((h) => [g, h]))
        .filter(([g, h]) => g !== h && g !== deleted && h !== deleted);
      return (
        pairs.reduce((total, [g, h]) => total + dot(sums[g], sums[h]), 0) /
        pairs.reduce((total, [g, h]) => total + weights[g] * weights[h], 0)
      );
    };
    const lengths = averageProduct(sides[0], sides[0]) + averageProduct(sides[1], sides[1]);
    return (lengths - 2 * averageProduct(...sides)) / lengths;
  };
  const variances = sides.map((groups) => {
    const replicates = groups.map(computeDistance);
    const mean = replicates.reduce((x, y) => x + y) / 5;
    return 0.8 * replicates.reduce((total, value) => total + (value - mean) ** 2, 0);
  });

  const [distances, estimates] = [new UsageDistances(2, 5), allocateEstimates(1)];
  distances.loadWord({
    weights,
    squaredNorms: Float32Array.from(sums, (sum) => dot(sum, sum)),
    products: Float32Array.from(
      sums.flatMap((sum) => sides.map((groups) => groups.reduce((total, g) => total + dot(sum, sums[g]), 0))),
    ),
  });
  distances.comparePair(0, 1, estimates, 0);
  expect(estimates.distance[0]).toBeCloseTo(computeDistance(), 5);
  expect(estimates.se[0]).toBeCloseTo(Math.sqrt(variances[0] + variances[1]), 5);
});

describe('the usage test', () => {
  test('flags the words that changed topic, and leads with neither names nor numbers', () => {
    const rows = readRows(out);
    const flagged = [...rows.values()]
      .filter((row) => row.usageStandsOut === 'true')
      .map(({ word, kind }) => [word, kind]);
    expect(flagged.sort()).toEqual([
      ['1999', 'number'],
      ['victoria', 'name'],
      ['void', 'word'],
    ]);
    expect(usage.standOut).toEqual(['void']);
    expect([usage.top[0].neighborsA[0][0], usage.top[0].neighborsB[0][0]]).toEqual(['a', 'b']);
    expect(Number(rows.get('stable').usageLow)).toBeLessThan(0.02);
  });

  test('counts words, and finds a keyword only if many sources have it', async () => {
    const rows = readRows(out);
    expect(rows.get('lift')).toMatchObject({
      countA: String(countOccurrences(north, 'lift')),
      countB: '0',
      status: 'absent from south',
    });
    expect([usage.keywordsA.sort(), usage.keywordsB]).toEqual([['hawker', 'lift'], ['elevator']]);
    await study({ ...options, targets: ['burst'], out: tempPath('burst') });
    const { countA, frequencyQ, status } = readRows(tempPath('burst')).get('burst');
    expect([countA, Number(frequencyQ) > 0.2, status]).toEqual([
      '300',
      true,
      expect.stringMatching(/^1 of the 4 groups.* north; absent from south$/),
    ]);
  });

  test('writes the same bytes on any thread count', async () => {
    await study({ ...options, thread: 5, out: tempPath('threads') });
    expect(readDirectoryTree(tempPath('threads'))).toEqual(readDirectoryTree(out));
  });

  test('gives each target a result or a reason, with q over the targets', async () => {
    const targets = tempPath(
      'targets.txt',
      '\ufeffVoid\r\nstable\r\n\r\nseldom\r\nunheard\r\nice cream\r\nno such phrase\r\naoa\r\n',
    );
    const summary = await study({
      ...options,
      targets,
      stopWords: ['aoa'],
      phrases: ['Ice cream'],
      out: tempPath('targets'),
    });
    const rows = readRows(tempPath('targets'));
    const named = summary.comparisons[0].usage.targets;
    expect(named.map(({ word }) => [word, rows.get(word).status])).toEqual([
      ['void', 'tested'],
      ['stable', 'tested'],
      ['seldom', '2 of the 10 occurrences needed in north; absent from south'],
      ['unheard', 'absent from both varieties'],
      ['ice_cream', 'tested'],
      ['no_such_phrase', expect.stringContaining('--phrases')],
      ['aoa', 'stop word'],
    ]);
    expect(rows.has('cream')).toBe(false);
    await study({ ...options, targets: ['aoc'], out: tempPath('one-target') });
    expect(Number(readRows(tempPath('one-target')).get('aoc').usageQ)).toBeLessThan(
      Number(readRows(out).get('aoc').usageQ) / 2,
    );
  });

  test('reports its findings before the published protocol is trained', async () => {
    const directory = tempPath('early');
    let modelCount;
    const onFindings = () => (modelCount = fs.readdirSync(`${directory}/models/v1`).length);
    await study({ ...options, protocol: 'both', shards: 4, shuffles: 2, device: 'cpu', onFindings, out: directory });
    expect([modelCount, fs.readdirSync(`${directory}/models/v1`).length]).toEqual([9, 13]);
  });

  test('leads the terminal output with words and their neighbors', () => {
    const { stdout } = runCli([
      'study',
      `north=${north}`,
      `south=${south}`,
      ...toCliFlags({ ...proseOptions, protocol: 'usage', out }),
    ]);
    expect(stdout).toMatch(/void +\d\.\d\d \* +ao., ao., ao. +bo., bo., bo./);
  });
});

describe('a finished study', () => {
  test('explains a word with verbatim examples from distinct documents', async () => {
    using results = await openStudy(out);
    const { word, comparisons, varieties, notes } = await results.explainWord('VICTORIA');
    expect([word, notes, comparisons[0].usageStandsOut]).toEqual(['victoria', [], true]);
    const [{ count, collocates, examples }] = varieties;
    expect([count, collocates[0].word[0], new Set(examples.map(({ document }) => document)).size]).toEqual([
      countOccurrences(north, 'Victoria'),
      'd',
      5,
    ]);
    for (const { left, match, right, file, document, line } of examples) {
      const { text } = northRecords.find(({ id }) => id === document);
      expect([match, file]).toEqual(['Victoria', '../north.jsonl']);
      expect(text.replaceAll('\n', ' ')).toContain(left + match + right);
      expect(text.split('\n')[line - 1]).toContain('Victoria');
    }
  });

  test('gives counts and a reason for a word that is too rare', async () => {
    using results = await openStudy(out);
    const { varieties, comparisons } = await results.explainWord('seldom');
    expect([varieties.map(({ count }) => count), comparisons[0].status]).toEqual([
      [2, 0],
      expect.stringMatching(/^2 of the 10/),
    ]);
  });

  test('gives all but the examples if an input has moved or changed', async () => {
    fs.cpSync(out, tempPath('moved/results'), { recursive: true });
    tempPath('moved/south.jsonl', fs.readFileSync(south, 'utf8').replace('void', 'diov'));
    using results = await openStudy(tempPath('moved/results'));
    const { varieties, notes } = await results.explainWord('void');
    expect(varieties.map(({ neighbors, examples }) => [neighbors.length, examples.length])).toEqual([
      [8, 0],
      [8, 0],
    ]);
    expect(notes).toEqual([
      expect.stringMatching(/north\.jsonl: no such file/),
      expect.stringMatching(/south\.jsonl has changed/),
    ]);
  });

  test('exports an explanation as JSON and CSV', () => {
    expect(JSON.parse(runCli(['explain', out, 'void', 'lift', '--json']).stdout).map(({ word }) => word)).toEqual([
      'void',
      'lift',
    ]);
    const { data } = Papa.parse(runCli(['explain', out, 'void', '--csv']).stdout, {
      header: true,
      skipEmptyLines: true,
    });
    expect(data.filter(({ item, text }) => item === 'example' && text.includes(' void '))).toHaveLength(10);
  });

  test('finds counterparts, with low confidence where there is none', async () => {
    using results = await openStudy(out);
    const findBest = async (word, k) => results.findCounterparts(word, { from: 'north', to: 'south', k });
    expect((await findBest('lift', 13)).map(({ word }) => word)).toContain('elevator');
    const [[lift], [hawker]] = [await findBest('lift', 1), await findBest('hawker', 1)];
    expect([lift.score > 0.9, hawker.score < 0.7, hawker.confidence < 0.05]).toEqual([true, true, true]);
    expect(await findBest('unheard', 1)).toEqual([]);
    await expect(results.findCounterparts('lift', { from: 'north', to: 'east' })).rejects.toMatchObject(
      matchError('BAD_OPTION', /north, south/),
    );
  });

  test('is evaluated against ratings of change', async () => {
    using results = await openStudy(out);
    const file = tempPath('change.csv', 'word;graded\nVoid;0,9\nstable;0,1\nvictoria;0,8\naoa;0,1\nunheard;0,5\n');
    const { spearman, ...counts } = await evaluate(results, file);
    expect([counts, spearman > 0.8]).toEqual([{ file, kind: 'change', total: 5, scored: 4 }, true]);
  });

  test('loads its pooled model, and names the models that it has', async () => {
    using results = await openStudy(out);
    expect((await results.loadModel()).has('elevator')).toBe(true);
    await expect(results.loadModel({ variety: 'north' })).rejects.toMatchObject(
      matchError('BAD_OPTION', /no variety \(usage\)/),
    );
  });
});

describe('evaluate', () => {
  const model = tempPath('model.vec', '5 2\nman 1 0\nwoman 1 1\nking 3 -1\nqueen 3 1.4\napple -1 -1\n');
  const runEvaluate = (content) => runCli(['evaluate', model, tempPath('ratings.txt', content), '--json']);

  test.each([
    ['man\tking\t9\nman\twoman\t5\nman\tapple\t1\nman\tpear\t1\n'],
    ['Word 1,Word 2,Human (mean)\r\nMan,king,9\r\nman,woman,5.0\r\n\r\nman,apple,1\r\nman,pear,1\r\n'],
    [
      'word1\tword2\tPOS\tSimLex999\tSD\nman\tking\tN\t9\t0\nman\twoman\tN\t5\t1\nman\tapple\tN\t1\t2\nman\tpear\tN\t1\t3\n',
    ],
    ['# A comment\nman king 9\nman woman 5\nman apple 1\nman pear 1'],
  ])('scores word similarity from %j', (content) => {
    expect(JSON.parse(runEvaluate(content).stdout)).toMatchObject([
      { kind: 'similarity', total: 4, scored: 3, spearman: expect.closeTo(1) },
    ]);
  });

  test('scores analogies', () => {
    const { stdout } = runEvaluate(': family\nman woman king queen\nman woman king apple\nman woman king pear\n');
    expect(JSON.parse(stdout)).toMatchObject([{ kind: 'analogy', total: 3, scored: 2, accuracy: 0.5 }]);
  });

  test('names a bad line, even the first below the heading', () => {
    expect(runEvaluate('a,b,score\nman,king,n/a\nman,apple,1\n').stderr).toMatch(/line 2: expected/);
    expect(runEvaluate('man king 9\nman woman\nman apple 1\n')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/line 2: expected two words and a rating/),
    });
  });
});

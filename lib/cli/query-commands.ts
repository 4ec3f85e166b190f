import { statSync } from 'node:fs';
import type { Command } from 'commander';
import { evaluate, type Evaluation, load, openStudy } from '../index';
import { formatFixed, formatInteger, formatPercent, quoteExcerpt } from '../common/format';
import { defineNeighborCount } from '../options/schemas';
import { listExplanationRows, printExplanation } from './explanation-printing';
import { addSchemaFlags, getExplicitFlags } from './flags';
import { formatTable, printJson, printLines, printWarning } from './terminal';

async function runExplain(
  directory: string,
  words: string[],
  { json, csv }: { json?: true; csv?: true },
): Promise<void> {
  using results = await openStudy(directory);
  const explanations = await results.explainWords(words);
  if (json) printJson(explanations);
  else if (csv) {
    process.stdout.write((await import('../report/table-formats.js')).toCsv(listExplanationRows(explanations)));
  } else explanations.forEach(printExplanation);
  if (!json) for (const note of new Set(explanations.flatMap(({ notes }) => notes))) printWarning(`Note: ${note}`);
}

async function runCounterparts(directory: string, words: string[], _: unknown, command: Command): Promise<void> {
  const { json, ...options } = getExplicitFlags(command) as { json?: true; from: string; to: string };
  using results = await openStudy(directory);
  const found = [];
  for (const word of words) found.push({ word, counterparts: await results.findCounterparts(word, options) });
  const missing = found.filter(({ counterparts }) => counterparts.length === 0).map(({ word }) => quoteExcerpt(word));
  if (missing.length > 0) printWarning(`Too rare in ${options.from} to have counterparts: ${missing.join(', ')}.`);
  if (missing.length === words.length) process.exitCode = 1;
  if (json) {
    printJson(found);
    return;
  }
  for (const { word, counterparts } of found.filter((entry) => entry.counterparts.length > 0)) {
    const rows = counterparts.map((other) => [
      `  ${other.word}`,
      formatFixed(other.score, 3),
      formatPercent(other.confidence, 0),
    ]);
    printLines(formatTable([[`${word} (${options.from}) in ${options.to}`, 'Score', 'Confidence'], ...rows]), '');
  }
}

async function runEvaluate(path: string, files: string[], { json }: { json?: true }): Promise<void> {
  using subject = await (statSync(path, { throwIfNoEntry: false })?.isDirectory() ? openStudy(path) : load(path));
  const evaluations: Evaluation[] = [];
  for (const file of files) evaluations.push(await evaluate(subject, file));
  const formatRow = ({ file, kind, total, scored, spearman, accuracy }: Evaluation) => [
    file,
    kind === 'analogy' ? 'analogy accuracy' : `${kind}, Spearman`,
    (spearman ?? accuracy)?.toFixed(3) ?? '-',
    `${formatInteger(scored)} of ${formatInteger(total)}`,
  ];
  if (json) printJson(evaluations);
  else printLines(formatTable([['File', 'Measure', 'Score', 'Rows scored'], ...evaluations.map(formatRow)], 2));
}

export function addQueryCommands(program: Command): void {
  program
    .command('explain')
    .description('show how the varieties of a finished study use words')
    .argument('<results>', "the study's output directory")
    .argument('<word...>')
    .option('--json', 'print JSON')
    .option('--csv', 'print CSV, with a row for each figure, neighbor, collocate and example')
    .action(runExplain);
  addSchemaFlags(program.command('counterparts'), { k: defineNeighborCount(10) })
    .description('find what one variety says where another uses a word')
    .argument('<results>', "the study's output directory")
    .argument('<word...>')
    .requiredOption('--from <variety>', 'the variety that uses the words')
    .requiredOption('--to <variety>', 'the variety to search')
    .option('--json', 'print JSON')
    .action(runCounterparts);
  program
    .command('evaluate')
    .description('compare a model or a study with human ratings')
    .argument('<model>', "a model file, or a study's output directory")
    .argument('<ratings...>', 'word-similarity or analogy files for a model; ratings of change for a study')
    .option('--json', 'print JSON')
    .action(runEvaluate);
}

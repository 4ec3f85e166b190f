import { join } from 'node:path';
import type { Submission, Summary } from '../index';
import { formatFixed, formatInteger, formatPercent } from '../common/format';
import { formatVerdict } from '../report/text';
import { type Comparison, type Condition, findCondition } from '../results/types';
import type { TreeNode, UsageComparison, WordHighlight } from '../results/usage-types';
import { formatTable, printLines, wrapText } from './terminal';

const topWordCount = 12;
const neighborCount = 3;
const maxListedComparisons = 15;
const maxMatrixSize = 12;

export function printNotes(notes: readonly string[]): void {
  if (notes.length > 0) {
    printLines(
      notes.flatMap((note) => wrapText(`Note: ${note}`)),
      '',
    );
  }
}

function formatWords(highlights: readonly WordHighlight[], { a, b }: Condition): string[] {
  const formatNeighbors = (neighbors: string[]) => neighbors.slice(0, neighborCount).join(', ') || '-';
  const rows = highlights.map(({ word, distance, standsOut, neighborsA, neighborsB }) => [
    word,
    distance === undefined ? '-' : `${formatFixed(distance, 2)}${standsOut ? ' *' : ''}`,
    formatNeighbors(neighborsA),
    formatNeighbors(neighborsB),
  ]);
  const reasons = highlights.flatMap(({ word, status }) =>
    status === 'tested' ? [] : `${word} was not tested: ${status}.`,
  );
  return [...formatTable([['Word', 'Distance', `Neighbors in ${a}`, `Neighbors in ${b}`], ...rows], 4), ...reasons].map(
    (line) => `    ${line}`,
  );
}

function printUsage(
  comparison: Condition,
  { tested, standOut, reason, top, targets, keywordsA, keywordsB }: UsageComparison,
): void {
  if (targets) printLines('  The words that you named (* stands out):', formatWords(targets, comparison), '');
  const count = standOut.length > 0 ? formatInteger(standOut.length) : 'None';
  const lead =
    reason === undefined
      ? `${count} of ${formatInteger(tested)} tested words stand out in usage (*).`
      : `No word can stand out, because ${reason}.`;
  printLines(wrapText(`${lead}${standOut.length === 0 && top.length > 0 ? ' These come closest:' : ''}`, '  '));
  if (top.length > 0) printLines(formatWords(top.slice(0, topWordCount), comparison));
  for (const [name, keywords] of [
    [comparison.a, keywordsA],
    [comparison.b, keywordsB],
  ] as const) {
    if (keywords.length > 0) {
      printLines(wrapText(`More frequent in ${name}: ${keywords.slice(0, topWordCount).join(', ')}`, '  '));
    }
  }
}

function printComparison(comparison: Comparison, isBrief: boolean): void {
  const { headline, explanation } = formatVerdict(comparison);
  const { usage, shards } = comparison;
  printLines(`${headline}.`, wrapText(explanation, '  '));
  if (usage && !isBrief) {
    printLines('');
    printUsage(comparison, usage);
  } else if (usage?.standOut.length) {
    printLines(wrapText(`Used differently: ${usage.standOut.slice(0, topWordCount).join(', ')}`, '  '));
  }
  if (shards?.standOut.length && !isBrief) {
    const words = shards.standOut.slice(0, topWordCount).join(', ');
    printLines(
      wrapText(`Words whose neighborhoods stand out (${formatInteger(shards.standOut.length)}): ${words}`, '  '),
    );
  }
  printLines('');
}

const formatTree = (node: TreeNode): string =>
  'variety' in node ? node.variety : `(${node.children.map(formatTree).join(', ')})`;

export function printFindings({ comparisons, overview }: Pick<Summary, 'comparisons' | 'overview'>): void {
  if (comparisons.length > maxListedComparisons) {
    const countVerdicts = (verdict: boolean | null) =>
      formatInteger(comparisons.filter(({ differs }) => differs === verdict).length);
    printLines(
      `${countVerdicts(true)} of ${formatInteger(comparisons.length)} pairs of varieties differ by more than noise, and ${countVerdicts(null)} have no verdict.`,
      '',
    );
  } else {
    for (const comparison of comparisons) {
      printComparison(comparison, comparisons.length > 3 && !comparison.usage?.targets);
    }
  }
  if (!overview) return;
  printLines(wrapText(`Varieties by similarity: ${formatTree(overview.tree)}`));
  if (overview.standOut.length > 0) {
    printLines(wrapText(`Words that vary most across all: ${overview.standOut.slice(0, 2 * topWordCount).join(', ')}`));
  }
  printLines('');
}

/** What follows the findings. */
export function printSummary({ varieties, paper, lexicon, k, notes }: Summary, out: string): void {
  if (paper && varieties.length <= maxMatrixSize) {
    const formatCell = (a: string, b: string) => {
      const mean = findCondition(paper.conditions, a, b)?.mean;
      return mean === undefined ? '-' : formatPercent(mean);
    };
    const matrix = [['', ...varieties], ...varieties.map((a) => [a, ...varieties.map((b) => formatCell(a, b))])];
    printLines(
      `Overlap within and between varieties (published protocol, k = ${k}, ${formatInteger(paper.targets)} words):`,
      formatTable(matrix).map((line) => `  ${line}`),
      '',
    );
  }
  if (lexicon) {
    const missing = lexicon.missing.map(({ variety, words }) => `${formatInteger(words)} from ${variety}`);
    printLines(wrapText(`The lexicon has ${formatInteger(lexicon.words)} words. Missing: ${missing.join(', ')}.`), '');
  }
  printNotes(notes);
  printLines(`Report: ${join(out, 'report.html')}`);
}

export function printSubmission({ arrayJob, analysisJob, tasks, folder, notes }: Submission): void {
  printNotes(notes);
  printLines(
    arrayJob === undefined ? 'Every model exists already.' : `Submitted ${tasks} model(s) as job array ${arrayJob}.`,
    `Submitted the analysis as job ${analysisJob}.`,
    `Logs: ${folder}`,
  );
}

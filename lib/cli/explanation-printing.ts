import { formatFixed, formatInteger, formatPValue } from '../common/format';
import type { WordExplanation } from '../queries/explain';
import type { WordValue } from '../results/word-table';
import { printLines, wrapText } from './terminal';

/** A study of many varieties has too many pairs to list. */
const maxPrintedPairs = 10;

const formatNumber = (value: WordValue) => formatFixed(Number(value), 2);
const formatQ = (value: WordValue) => `q ${Number(value) < 0.0001 ? '' : '= '}${formatPValue(Number(value))}`;

function formatTest(values: Record<string, WordValue>): string {
  const { usageDistance, usageLow, usageHigh, usageQ, usageStandsOut, logRatio, frequencyQ, excess, q, status } =
    values;
  return [
    usageDistance === undefined
      ? `no usage distance (${String(status)})`
      : `usage distance ${formatNumber(usageDistance)} (95% interval ${formatNumber(usageLow)} to ${formatNumber(usageHigh)}, ${formatQ(usageQ)})`,
    usageStandsOut && 'stands out',
    frequencyQ !== undefined && `log2 frequency ratio ${formatNumber(logRatio)} (${formatQ(frequencyQ)})`,
    excess !== undefined && `neighborhood excess ${formatNumber(excess)} (${formatQ(q)})`,
    values.greatestChange !== undefined && `greatest change from ${String(values.greatestChange)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

export function printExplanation({
  word,
  kind,
  comparisons,
  overall,
  alike,
  trajectory,
  varieties,
}: WordExplanation): void {
  printLines(kind && kind !== 'word' ? `${word} (a ${kind})` : word);
  if (overall) printLines(wrapText(`All varieties: ${formatTest(overall)}.`, '  '));
  if (alike) printLines(wrapText(`Used alike in: ${alike.map((names) => names.join(', ')).join(' | ')}`, '  '));
  if (trajectory) {
    printLines(
      wrapText(
        `Distance over time: ${trajectory.map(({ variety, distance }) => `${variety} ${formatNumber(distance)}`).join(', ')}`,
        '  ',
      ),
    );
  }
  for (const comparison of comparisons.length > maxPrintedPairs ? [] : comparisons) {
    printLines(wrapText(`${comparison.a} and ${comparison.b}: ${formatTest(comparison)}.`, '  '));
  }
  for (const { variety, count, perMillion, neighbors, collocates, examples } of varieties) {
    printLines('', `  ${variety}: ${formatInteger(count)} occurrences, ${perMillion.toFixed(1)} per million`);
    if (neighbors.length > 0) printLines(wrapText(`Neighbors: ${neighbors.join(', ')}`, '    '));
    if (collocates.length > 0) {
      printLines(wrapText(`Collocates: ${collocates.map((collocate) => collocate.word).join(', ')}`, '    '));
    }
    for (const { left, match, right, file, document, line } of examples) {
      printLines(wrapText(`"${left}${match}${right}"`, '    '), `      ${file}, document ${document}, line ${line}`);
    }
  }
  printLines('');
}

/** A long table: one row for each figure, neighbor, collocate and example. */
export function listExplanationRows(explanations: readonly WordExplanation[]): WordValue[][] {
  const heading = ['word', 'variety', 'other', 'item', 'value', 'text', 'file', 'document', 'line'];
  const rows = explanations.flatMap(
    ({ word, comparisons, overall = {}, trajectory = [], varieties }): WordValue[][] => [
      ...comparisons.flatMap(({ a, b, ...values }) => Object.entries(values).map((entry) => [word, a, b, ...entry])),
      ...Object.entries(overall).map((entry) => [word, '', '', ...entry]),
      ...trajectory.map(({ variety, distance }) => [word, variety, trajectory[0].variety, 'trajectory', distance]),
      ...varieties.flatMap(({ variety, count, perMillion, neighbors, collocates, examples }) =>
        [
          ['count', count],
          ['perMillion', perMillion],
          ...neighbors.map((neighbor, index) => ['neighbor', index + 1, neighbor]),
          ...collocates.map((collocate) => ['collocate', collocate.rate, collocate.word]),
          ...examples.map(({ left, match, right, file, document, line }, index) => [
            'example',
            index + 1,
            left + match + right,
            file,
            document,
            line,
          ]),
        ].map((cells) => [word, variety, '', ...cells]),
      ),
    ],
  );
  return [heading, ...rows.map((row) => heading.map((_, column) => row[column]))];
}

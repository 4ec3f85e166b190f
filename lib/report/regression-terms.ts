// The fits of a study, and readable names and comparable steps for their terms.
import type { Regression, Results, Summary } from '../results/types';
import { getColumnValues, isMissing, joinWordTable, type WordValue } from '../results/word-table';
import { sumSquaredDeviations } from '../stats/descriptive';
import { formatPairName } from './text';

export type NamedFit = Regression & { name: string };

/** The increase in a predictor whose effect is drawn. Undefined for a level of a category. */
export type StepLookup = (term: string) => number | undefined;

const attributes = new Map<string, { label: string; unit?: string; isLogarithm?: boolean }>([
  ['aoa', { label: 'Age of acquisition', unit: 'years' }],
  ['concreteness', { label: 'Concreteness', unit: 'rating points' }],
  ['pos', { label: 'Part of speech' }],
  ['domain', { label: 'Domain' }],
  ['frequency', { label: 'Frequency', unit: 'per million' }],
  ['log frequency', { label: 'Frequency', unit: 'natural log', isLogarithm: true }],
  ['absolute log frequency ratio', { label: 'Frequency ratio', unit: 'natural log', isLogarithm: true }],
  ['word length', { label: 'Word length', unit: 'characters' }],
]);

export const listFactorFits = ({ comparisons }: Summary): NamedFit[] =>
  comparisons.flatMap((comparison) =>
    comparison.shards?.factors ? [{ ...comparison.shards.factors, name: formatPairName(comparison) }] : [],
  );

export const listOverlapFits = ({ paper }: Summary): NamedFit[] =>
  paper?.regressions.map((fit) => ({ ...fit, name: fit.variety })) ?? [];

/** With `step`, names the increase that an estimate is for; otherwise the unit. */
export function formatTerm(term: string, step?: number): string {
  const [name, ...level] = term.split(': ');
  const { label = name, unit, isLogarithm } = attributes.get(name) ?? {};
  if (level.length > 0) return [label, ...level].join(': ');
  if (step === undefined) return unit ? `${label} (${unit})` : label;
  const amount = (isLogarithm ? Math.exp(step) : step).toLocaleString('en', { maximumSignificantDigits: 2 });
  return `${label} (${isLogarithm ? `×${amount}` : `+${amount}${unit ? ` ${unit}` : ''}`})`;
}

export const formatReferenceLevels = (fits: readonly Regression[]): string =>
  fits
    .at(0)
    ?.references.map(({ name, level }) => ` ${formatTerm(name)} is relative to ${level}.`)
    .join('') ?? '';

/** One standard deviation, rounded as `formatTerm` prints it. */
function computeStep(term: string, values: readonly WordValue[]): number | undefined {
  const numbers = values.filter((value) => typeof value === 'number').filter(Number.isFinite);
  const deviation = Math.sqrt(sumSquaredDeviations(numbers) / (numbers.length - 1));
  const roundStep = (value: number) => Number(value.toPrecision(2));
  if (!(deviation > 0)) return undefined;
  if (!attributes.get(term)?.isLogarithm) return roundStep(deviation);
  return Math.log(Math.max(1.1, roundStep(Math.exp(deviation))));
}

export function createOverlapStepLookup({ paper }: Results): StepLookup {
  return (term) => {
    const values = paper?.attributes.find(({ name }) => name === term)?.values;
    return computeStep(term, values ?? (term === 'frequency' ? paper?.frequencies : undefined) ?? []);
  };
}

/** The steps come from the words of the first fitted pair, so that all pairs share them. */
export function createFactorStepLookup({ summary, wordTables }: Results): StepLookup {
  const table = joinWordTable(wordTables[summary.comparisons.findIndex(({ shards }) => shards?.factors)].parts);
  const excess = getColumnValues(table, 'excess');
  const selectTested = <T>(values: ArrayLike<T>) => Array.from(values).filter((_, row) => !isMissing(excess[row]));
  const readColumn = (key: string) => selectTested(getColumnValues(table, key));
  const derived = new Map([
    ['log frequency', readColumn('frequency').map((value) => Math.log(Number(value)))],
    ['absolute log frequency ratio', readColumn('logRatio').map((value) => Math.LN2 * Math.abs(Number(value)))],
    ['word length', selectTested(table.words).map((word) => Array.from(word).length)],
  ]);
  return (term) =>
    computeStep(
      term,
      derived.get(term) ?? [readColumn(`${term} (lexicon)`), readColumn(term)].find(({ length }) => length) ?? [],
    );
}

// One word table as the page's script needs it.
import { escapeControlCharacters } from '../../common/format';
import { getColumnValues, isMissing, type WordColumns, type WordValue } from '../../results/word-table';
import { range } from '../../stats/descriptive';
import { alpha } from '../../stats/shard-test';
import type { PageColumn, PageView } from '../browser/page-types';

type Display = Pick<PageColumn, 'heading' | 'help' | 'style'>;

/** In the order shown. With the usage test, every other column is optional. */
const usageVisibility = new Map<string, PageColumn['visibility']>([
  ['usageDistance', 'always'],
  ['usageLow', 'details'],
  ['usageHigh', 'details'],
  ['usageQ', 'wide'],
  ['usageRelative', 'wide'],
  ['usageRelativeQ', 'wide'],
  ['usageThreshold', 'wide'],
  ['varieties', 'wide'],
  ['greatestChange', 'wide'],
  ['countA', 'wide'],
  ['countB', 'wide'],
  ['logRatio', 'wide'],
]);

/** For columns that have no display of their own. */
const defaultDisplays = new Map<string, Display>([
  ['usageLow', { heading: '95% low', help: 'Lower bound of the usage distance', style: 'decimal' }],
  ['usageHigh', { heading: '95% high', help: 'Upper bound of the usage distance', style: 'decimal' }],
  ['greatestChange', { heading: 'Greatest change', help: 'The consecutive varieties that differ most', style: 'text' }],
  [
    'relativeQ',
    {
      heading: 'Above peers, q',
      help: 'p of an excess above that median, corrected for the number of words',
      style: 'p',
    },
  ],
  [
    'standsOut',
    {
      heading: 'Neighborhood stands out',
      help: 'Its excess is above its peers with q below 0.05, and by two robust standard deviations',
      style: 'text',
    },
  ],
]);

/** The keys that give the default order, ascending. */
const orderKeys = ['usageRank', 'paperBetween'];

function toPageValue(value: WordValue, style: PageColumn['style']): number | string | null {
  if (typeof value === 'string') return escapeControlCharacters(value);
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (value === undefined || !Number.isFinite(value)) return null;
  if (style === 'count') return value;
  // Rounding down keeps a q value on its side of 0.05.
  return style === 'p' ? Math.floor(1e4 * value) / 1e4 : Math.round(1e3 * value) / 1e3;
}

function sortRows(table: WordColumns): number[] {
  const rows = range(table.words.length);
  const hasValues = (values: ArrayLike<WordValue>) => rows.some((row) => !isMissing(values[row]));
  const values = orderKeys.map((key) => getColumnValues(table, key)).find(hasValues) ?? [];
  const sortKeys = new Float64Array(rows.length).map((_, row) =>
    isMissing(values[row]) ? Number.MAX_VALUE : Number(values[row]),
  );
  return rows.sort((x, y) => sortKeys[x] - sortKeys[y]);
}

/** Both functions select `count` rows: those of `targets`, then the first in the default order. */
export function createViewBuilder(
  table: WordColumns,
  { remarks, targets, hasUsage }: { remarks: string[]; targets: ReadonlySet<string>; hasUsage: boolean },
): { selectWords: (count: number) => string[]; buildView: (count: number) => PageView } {
  const sortedRows = sortRows(table);
  const [standsOut, kinds, statuses, q, relativeQ, relative, threshold] = [
    'usageStandsOut',
    'kind',
    'status',
    'usageQ',
    'usageRelativeQ',
    'usageRelative',
    'usageThreshold',
  ].map((key) => getColumnValues(table, key));
  const getField = (row: number) => ({
    standsOut: standsOut[row] === true,
    kind: String(kinds[row] ?? 'word'),
    status: escapeControlCharacters(String(statuses[row] ?? 'tested')),
    criteria: isMissing(q[row])
      ? []
      : [Number(q[row]) < alpha, Number(relativeQ[row]) < alpha, Number(relative[row]) > Number(threshold[row])],
  });
  const keyOrder = [...usageVisibility.keys()];
  const getOrder = (key: string) => (usageVisibility.has(key) ? keyOrder.indexOf(key) : keyOrder.length);
  const getVisibility = (key: string) =>
    hasUsage ? (usageVisibility.get(key) ?? 'optional') : key === 'paperBetween' ? 'always' : 'wide';
  const excess = getColumnValues(table, 'excess');
  const columns = table.columns.toSorted((x, y) => getOrder(x.key) - getOrder(y.key));
  const targetRows = sortedRows.filter((row) => targets.has(table.words[row]));
  const selectRows = (count: number) => {
    const selected = new Set([...new Set([...targetRows, ...sortedRows.slice(0, count)])].slice(0, count));
    return sortedRows.filter((row) => selected.has(row));
  };
  const buildView = (count: number): PageView => {
    const rows = selectRows(count);
    return {
      remarks: remarks.map(escapeControlCharacters),
      rowCount: sortedRows.length,
      words: rows.map((row) => escapeControlCharacters(table.words[row])),
      fields: rows.map(getField),
      columns: columns.flatMap(({ key, values, display = defaultDisplays.get(key) }): PageColumn[] => {
        if (!display) return [];
        const { style } = display;
        // The shard test's flag defaults to false, which would read as a result for a word that it did not score.
        const pageValues = rows.map((row) =>
          key === 'standsOut' && isMissing(excess[row]) ? null : toPageValue(values[row], style),
        );
        if (pageValues.every((value) => value === null)) return [];
        const [heading, help] = [display.heading, display.help].map(escapeControlCharacters);
        return [{ key, heading, help, style, visibility: getVisibility(key), values: pageValues }];
      }),
    };
  };
  return { selectWords: (count) => selectRows(count).map((row) => table.words[row]), buildView };
}

// The per-word results of one comparison. Each test contributes columns, which the CSV and the page render alike.

/** NaN and undefined are missing values. */
export type WordValue = string | number | boolean | undefined;

export const isMissing = (value: WordValue): boolean => value === undefined || Number.isNaN(value);

export interface ColumnDisplay {
  heading: string;
  help: string;
  style: 'percent' | 'p' | 'plain' | 'decimal' | 'count';
}

export interface WordColumn {
  /** Its heading in words.csv. */
  key: string;
  /** [wordCount]. */
  values: ArrayLike<WordValue>;
  /** The value of a word that the test did not score. */
  fallback?: WordValue;
  /** Present if the report shows it. */
  display?: ColumnDisplay;
}

export interface WordColumns {
  words: readonly string[];
  columns: WordColumn[];
}

export interface WordTablePart extends WordColumns {
  /** Where its words get rows: in words.csv and the report, only in the report, or only where another part has them. */
  rows: 'exported' | 'report' | 'none';
}

/** Ids into `words`: [targetCount, 3, listLength], padded with -1. The lists are: shared, mainly A, mainly B. */
export interface ConsensusLists {
  targets: readonly string[];
  words: readonly string[];
  ids: Int32Array;
}

/** Stays in parts, which are compact, until one comparison at a time is joined. */
export interface ComparisonWords {
  a: string;
  b: string;
  parts: WordTablePart[];
  /** The first that holds a word gives its neighbors. Empty in a study of many comparisons. */
  neighbors: ConsensusLists[];
}

export interface WordTable extends WordColumns {
  /** The leading rows that go into words.csv. */
  exportedRowCount: number;
}

/** A part's column, and the table's row for each of its values, or -1. */
interface ColumnSource {
  column: WordColumn;
  rows: Int32Array;
}

/** A plain array would hold each number as a heap object, and a study of many pairs joins a billion of them. */
function joinNumbers(sources: readonly ColumnSource[], rowCount: number): Float64Array {
  const joined = new Float64Array(rowCount).fill(NaN);
  for (const { column, rows } of sources) {
    const values = new Float64Array(column.values as ArrayLike<number>);
    for (let index = 0; index < values.length; index++) {
      const row = rows[index];
      if (row >= 0 && Number.isNaN(joined[row])) joined[row] = values[index];
    }
  }
  return joined;
}

function joinValues(sources: readonly ColumnSource[], rowCount: number): WordValue[] {
  const joined = new Array<WordValue>(rowCount).fill(undefined);
  for (const {
    column: { values },
    rows,
  } of sources) {
    for (let index = 0; index < rows.length; index++) {
      const row = rows[index];
      if (row >= 0 && !isMissing(values[index])) joined[row] ??= values[index];
    }
  }
  const { fallback } = sources[0].column;
  if (fallback !== undefined) for (let row = 0; row < rowCount; row++) joined[row] ??= fallback;
  return joined;
}

const isNumeric = ({ column: { values, fallback } }: ColumnSource) =>
  fallback === undefined && (ArrayBuffer.isView(values) || values.length === 0);

/** Joins parts on the word. Where two columns have one key, the earlier one's values take precedence. */
export function joinWordTable(parts: readonly WordTablePart[]): WordTable {
  const rowOfWord = new Map<string, number>();
  const rowsByPart = new Map<WordTablePart, Int32Array>();
  const assignRows = (kind: WordTablePart['rows'], getRow: (word: string) => number) => {
    for (const part of parts.filter(({ rows }) => rows === kind)) {
      rowsByPart.set(part, new Int32Array(part.words.map(getRow)));
    }
    return rowOfWord.size;
  };
  const addRow = (word: string) => rowOfWord.getOrInsert(word, rowOfWord.size);
  const exportedRowCount = assignRows('exported', addRow);
  const rowCount = assignRows('report', addRow);
  assignRows('none', (word) => rowOfWord.get(word) ?? -1);

  const sourcesByKey = new Map<string, ColumnSource[]>();
  for (const part of parts) {
    const rows = rowsByPart.get(part) ?? new Int32Array();
    for (const column of part.columns) sourcesByKey.getOrInsert(column.key, []).push({ column, rows });
  }
  const columns = [...sourcesByKey.values()].map((sources) => ({
    ...sources[0].column,
    values: (sources.every(isNumeric) ? joinNumbers : joinValues)(sources, rowCount),
  }));
  return { words: [...rowOfWord.keys()], columns, exportedRowCount };
}

export const getColumnValues = ({ columns }: WordColumns, key: string): ArrayLike<WordValue> =>
  columns.find((column) => column.key === key)?.values ?? [];

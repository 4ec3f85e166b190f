import { createYieldPoint } from '../common/event-loop';
import type { Content } from '../io/write';
import { formatJson } from '../results/output-directory';
import type { Results } from '../results/types';
import { type ComparisonWords, getColumnValues, joinWordTable } from '../results/word-table';
import { type ColumnBlock, encodeCsv, encodeCsvColumns } from './csv';
import { renderFigures } from './figures/render';
import { formatMethodParagraphs } from './methods';
import { renderPage } from './page/render';
import { generateCsvRows, toLatex } from './table-formats';
import { buildTables } from './tables/build';

/** Joins one comparison at a time. The first one gives the columns. */
function* generateWordCsvBlocks(comparisons: readonly ComparisonWords[]): Generator<ColumnBlock> {
  let keys: string[] | undefined;
  for (const { a, b, parts } of comparisons) {
    const table = joinWordTable(parts);
    if (!keys) {
      keys = table.columns.map(({ key }) => key);
      yield { rowCount: 1, columns: ['a', 'b', 'word', ...keys].map((heading) => [heading]) };
    }
    const rowCount = table.exportedRowCount;
    const names = [a, b].map((name) => new Array<string>(rowCount).fill(name));
    yield { rowCount, columns: [...names, table.words, ...keys.map((key) => getColumnValues(table, key))] };
  }
}

/** The content of each result file but the manifest, by its name in the output directory. A CSV is generated as it is read. */
export async function renderFiles(results: Results, signal?: AbortSignal): Promise<Map<string, Content>> {
  const yieldPoint = createYieldPoint(signal);
  const tables = buildTables(results);
  const figures = await renderFigures(results, yieldPoint);
  const files = new Map<string, Content>();
  for (const [id, table] of tables) {
    files.set(`tables/${id}.csv`, encodeCsv(generateCsvRows(table)));
    files.set(`tables/${id}.tex`, toLatex(table));
  }
  for (const [id, { svg }] of figures) files.set(`figures/${id}.svg`, svg.text);
  files.set('words.csv', encodeCsvColumns(generateWordCsvBlocks(results.wordTables)));
  files.set('report.html', await renderPage(results, { figures, tables }, yieldPoint));
  files.set('methods.txt', `${formatMethodParagraphs(results).join('\n\n')}\n`);
  files.set('summary.json', formatJson(results.summary));
  return files;
}

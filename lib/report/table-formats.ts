// One table as CSV, LaTeX and HTML. A corpus's words stay text in each.
import { escapeControlCharacters, formatFixed, formatInteger, formatPValue } from '../common/format';
import type { Cell } from './csv';
import { markup, type Markup } from './markup';

export { type Cell, toCsv } from './csv';

const numberStyles = {
  count: (value: number) => formatInteger(value).replace(/^-0$/, '0'),
  /** The value is a percentage already. */
  percent: (value: number) => formatFixed(value, 1),
  decimal: (value: number) => (value === 0 || Math.abs(value) >= 0.01 ? formatFixed(value, 2) : value.toPrecision(2)),
  distance: (value: number) => formatFixed(value, 3),
  p: formatPValue,
};

export type NumberStyle = keyof typeof numberStyles;

export interface Table {
  /** The name of its files. */
  id: string;
  /** Its number in the published study. LaTeX numbers tables itself. */
  publishedNumber?: number;
  title: string;
  caption: string;
  /** A heading, with a style if the column holds numbers. */
  columns: (readonly [heading: string, style?: NumberStyle])[];
  /** Iterated more than once. */
  rows: Iterable<Cell[]>;
  /** The rows that stand for the table outside the CSV. */
  excerpt?: Iterable<Cell[]>;
}

const maxShownRowCount = 80;
/** As many as fit on a printed page. */
const maxShownColumnCount = 13;
const rowsPerLatexPage = 40;

/** Rows that are generated on each iteration, so that a large table is never in memory. */
export const createLazyRows = (generateRows: () => Iterator<Cell[]>): Iterable<Cell[]> => ({
  [Symbol.iterator]: generateRows,
});

export function* generateCsvRows({ columns, rows }: Table): Generator<Cell[]> {
  yield columns.map(([heading]) => heading);
  yield* rows;
}

export function formatCell(cell: Cell, style: NumberStyle = 'count'): string {
  if (typeof cell === 'number') {
    return Number.isFinite(cell) ? numberStyles[style](cell) : '';
  }
  return typeof cell === 'boolean' ? (cell ? 'yes' : 'no') : (cell ?? '');
}

/** The part of a table that HTML and LaTeX show, with a caption that states what is omitted. */
export function abridgeTable(table: Table, maxColumnCount = maxShownColumnCount): Table & { rows: Cell[][] } {
  const columns = table.columns.slice(0, maxColumnCount);
  const rows: Cell[][] = [];
  let { caption } = table;
  for (const row of table.excerpt ?? table.rows) {
    if (rows.length === maxShownRowCount) {
      caption += ` The first ${maxShownRowCount} rows are shown; the CSV has all.`;
      break;
    }
    rows.push(row.slice(0, columns.length));
  }
  if (columns.length < table.columns.length) {
    caption += ` The first ${columns.length} of ${formatInteger(table.columns.length)} columns are shown; the CSV has all.`;
  }
  return { ...table, caption, columns, rows, excerpt: undefined };
}

const latexCommands: Record<string, string | undefined> = {
  '\\': '\\textbackslash{}',
  '~': '\\textasciitilde{}',
  '^': '\\textasciicircum{}',
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  // After a row's end these would be read as its options.
  '[': '{[}',
  '*': '{*}',
};

const escapeLatex = (text: string) =>
  escapeControlCharacters(text).replace(
    /[\\~^<>|[*&%$#_{}]/g,
    (character) => latexCommands[character] ?? `\\${character}`,
  );

/** A long table becomes several floats, and a wide one is scaled to the line width. */
export function toLatex(table: Table, maxColumnCount?: number): string {
  const { id, title, caption, columns, rows } = abridgeTable(table, maxColumnCount);
  const formatLine = (cells: readonly string[]) => `${cells.map(escapeLatex).join(' & ')} \\\\`;
  const lines = ['% Needs \\usepackage{booktabs,graphicx}.'];
  for (let first = 0; first === 0 || first < rows.length; first += rowsPerLatexPage) {
    lines.push(
      '\\begin{table}',
      '\\centering\\small',
      '\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
      `\\begin{tabular}{${columns.map(([, style]) => (style ? 'r' : 'l')).join('')}}`,
      '\\toprule',
      formatLine(columns.map(([heading]) => heading)),
      '\\midrule',
      ...rows
        .slice(first, first + rowsPerLatexPage)
        .map((row) => formatLine(row.map((cell, index) => formatCell(cell, columns[index][1])))),
      '\\bottomrule',
      '\\end{tabular}}',
      `\\caption{${escapeLatex(first === 0 ? `${title}. ${caption}` : `${title}, continued.`)}}`,
      ...(first === 0 ? [`\\label{tab:${id}}`] : []),
      '\\end{table}',
    );
  }
  return `${lines.join('\n')}\n`;
}

/** A container that scrolls sideways must be focusable and named. */
export const renderScrollRegion = (label: string, content: Markup): Markup =>
  markup`<div class="scroll" tabindex="0" role="group" aria-label="${label}">${content}</div>`;

/** Only a cell with a long token may break within words, since a narrow column would otherwise split short ones too. */
export const getCellClass = (isNumber: boolean, cell: Cell): string =>
  `${isNumber ? 'number' : 'text'}${typeof cell === 'string' && /\S{14}/.test(cell) ? ' breakable' : ''}`;

export function toHtml(table: Table): Markup {
  const { title, caption, columns, rows } = abridgeTable(table);
  const getClass = (index: number, cell: Cell) => getCellClass(columns[index][1] !== undefined, cell);
  const head = columns.map(([heading], index) => markup`<th class="${getClass(index, heading)}">${heading}</th>`);
  const body = rows.map(
    (row) =>
      markup`<tr>${row.map((cell, index) => markup`<td class="${getClass(index, cell)}">${formatCell(cell, columns[index][1])}</td>`)}</tr>`,
  );
  return markup`${renderScrollRegion(title, markup`<table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table>`)}<p class="caption">${caption}</p>`;
}

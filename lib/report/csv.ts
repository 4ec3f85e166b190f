// CSV as UTF-8 bytes. words.csv can hold hundreds of millions of numbers, so they do not pass through strings.
import { escapeControlCharacters, powersOfTen } from '../common/format';

export type Cell = string | number | boolean | null | undefined;

/** Rows, stored by column. */
export interface ColumnBlock {
  rowCount: number;
  columns: readonly ArrayLike<Cell>[];
}

const significantDigits = 7;
const maxNumberLength = 32;
const chunkSize = 1 << 20;
const [comma, newline, minus, point, zero] = Array.from(',\n-.0', (character) => character.charCodeAt(0));
const encoder = new TextEncoder();
const plainTextPattern = /^[\w']*$/;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function quoteField(field: string): string {
  if (plainTextPattern.test(field)) return field;
  const text = escapeControlCharacters(field);
  const prefix = /^[=+\-@]/.test(text) ? "'" : '';
  return prefix || /[",\ufeff]|^ | $/.test(text) ? `"${prefix}${text.replaceAll('"', '""')}"` : text;
}

class CsvBuffer {
  private bytes = new Uint8Array(1024);
  length = 0;

  /** By column, its last text and that text quoted. Most text columns repeat a few values. */
  private readonly lastTexts: string[] = [];
  private readonly lastFields: string[] = [];

  appendRow(row: readonly Cell[]): void {
    for (let column = 0; column < row.length; column++) {
      this.startCell(column);
      this.appendCell(row[column], column);
    }
    this.endRow();
  }

  /** Unlike `appendRow`, it allocates no heap object for a number in a Float64Array. */
  appendBlockRow({ columns }: ColumnBlock, row: number): void {
    for (let column = 0; column < columns.length; column++) {
      const values = columns[column];
      this.startCell(column);
      if (values instanceof Float64Array) this.appendNumber(values[row]);
      else this.appendCell(values[row], column);
    }
    this.endRow();
  }

  private startCell(column: number): void {
    this.reserve(maxNumberLength);
    if (column > 0) this.bytes[this.length++] = comma;
  }

  private appendCell(cell: Cell, column: number): void {
    if (typeof cell === 'number') this.appendNumber(cell);
    else if (typeof cell === 'boolean') this.appendText(cell ? 'true' : 'false');
    else if (typeof cell === 'string') {
      if (cell !== this.lastTexts[column]) {
        this.lastTexts[column] = cell;
        this.lastFields[column] = quoteField(cell);
      }
      this.appendText(this.lastFields[column]);
    }
  }

  private endRow(): void {
    this.reserve(1);
    this.bytes[this.length++] = newline;
  }

  takeBytes(): Uint8Array {
    const bytes = this.bytes.slice(0, this.length);
    this.length = 0;
    return bytes;
  }

  private reserve(byteCount: number): void {
    if (this.length + byteCount <= this.bytes.length) return;
    const bytes = new Uint8Array(2 * (this.length + byteCount));
    bytes.set(this.bytes);
    this.bytes = bytes;
  }

  private appendText(text: string): void {
    this.reserve(3 * text.length);
    let index = 0;
    while (index < text.length && text.charCodeAt(index) < 0x80) this.bytes[this.length++] = text.charCodeAt(index++);
    if (index === text.length) return;
    this.length += encoder.encodeInto(text.slice(index), this.bytes.subarray(this.length)).written;
  }

  /** Writes an integer in full, and any other finite value as `Number(value.toPrecision(7))` prints. */
  private appendNumber(value: number): void {
    if (!Number.isFinite(value)) return;
    const magnitude = Math.abs(value);
    const isInteger = Number.isInteger(value);
    let decimals = 0;
    while (!isInteger && decimals < 12 && magnitude * powersOfTen[decimals] < 1e6) decimals++;
    const scaled = magnitude * powersOfTen[decimals];
    // The product has a rounding error, which could decide a near tie. Very small values need an exponent.
    const isExact = scaled < 1e7 && (isInteger || (scaled >= 1e6 && Math.abs(scaled - (scaled | 0) - 0.5) > 1e-6));
    if (!isExact) {
      this.appendText(String(isInteger ? value : Number(value.toPrecision(significantDigits))));
      return;
    }
    if (value < 0) this.bytes[this.length++] = minus;
    this.appendDecimal((scaled + 0.5) | 0, decimals);
  }

  /** Writes `digits / 10 ** decimals` without trailing zeros. */
  private appendDecimal(digits: number, decimals: number): void {
    for (; decimals > 0 && digits % 10 === 0; decimals--) digits = (digits / 10) | 0;
    let digitCount = decimals + 1;
    while (digitCount < powersOfTen.length && digits >= powersOfTen[digitCount]) digitCount++;
    this.length += digitCount + Number(decimals > 0);
    for (let position = 0, offset = this.length; position < digitCount; position++) {
      if (position === decimals && decimals > 0) this.bytes[--offset] = point;
      this.bytes[--offset] = zero + (digits % 10);
      digits = (digits / 10) | 0;
    }
  }
}

/** Each chunk ends with a complete row. */
export function* encodeCsv(rows: Iterable<readonly Cell[]>): Generator<Uint8Array> {
  const buffer = new CsvBuffer();
  for (const row of rows) {
    buffer.appendRow(row);
    if (buffer.length >= chunkSize) yield buffer.takeBytes();
  }
  yield buffer.takeBytes();
}

/** The same as `encodeCsv` of the blocks' rows. */
export function* encodeCsvColumns(blocks: Iterable<ColumnBlock>): Generator<Uint8Array> {
  const buffer = new CsvBuffer();
  for (const block of blocks) {
    for (let row = 0; row < block.rowCount; row++) {
      buffer.appendBlockRow(block, row);
      if (buffer.length >= chunkSize) yield buffer.takeBytes();
    }
  }
  yield buffer.takeBytes();
}

export function toCsv(rows: Iterable<readonly Cell[]>): string {
  const decoder = new TextDecoder();
  return Array.from(encodeCsv(rows), (chunk) => decoder.decode(chunk)).join('');
}

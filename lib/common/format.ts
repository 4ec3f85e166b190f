// Numbers and users' text, as messages and reports show them.

// Created on first use, since loading locale data would slow every start.
let integerFormat: Intl.NumberFormat | undefined;
let listFormat: Intl.ListFormat | undefined;

export const formatInteger = (value: number): string =>
  (integerFormat ??= new Intl.NumberFormat('en', { maximumFractionDigits: 0 })).format(value);

/** Every power of ten that a double holds exactly. */
export const powersOfTen = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Like `toFixed`, but a value that rounds to zero has no sign. */
export const formatFixed = (value: number, digits: number): string => value.toFixed(digits).replace(/^-(?=[0.]+$)/, '');

export const formatPercent = (fraction: number, digits = 1): string => `${formatFixed(100 * fraction, digits)}%`;

export function formatBytes(size: number): string {
  return size >= 1e9 ? `${(size / 1e9).toFixed(1)} GB` : `${Math.ceil(size / 1e6)} MB`;
}

export function formatPValue(p: number): string {
  return p < 0.0001 ? '< 0.0001' : p < 0.01 ? p.toFixed(4) : p.toFixed(3);
}

/** A short, escaped excerpt, safe to print on a terminal. */
export const quoteExcerpt = (text: string): string => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export const formatList = (items: readonly string[]): string =>
  (listFormat ??= new Intl.ListFormat('en-GB')).format(items);

/** Shows control characters, and bytes that were not UTF-8, as \xNN. */
export const escapeControlCharacters = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Cs}\ufffe\uffff]/gu,
    (character) => `\\x${(character.charCodeAt(0) & 0xff).toString(16).padStart(2, '0')}`,
  );

/** A difference of fractions, in percentage points. */
export const formatPercentagePoints = (fraction: number): string => formatFixed(100 * fraction, 1);

/** The form in which the names and values of fields are compared. */
export const normalizeFieldName = (name: string): string => name.normalize('NFKC').trim().toLowerCase();

export function countNewlines(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1)) count++;
  return count;
}

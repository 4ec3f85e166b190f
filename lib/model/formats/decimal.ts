// Decimal text to and from float32, straight on bytes: making a string for each number is ten times slower.
import { powersOfTen } from '../../common/format';

const [space, minus, point, zero] = [0x20, 0x2d, 0x2e, 0x30];
const decimalNumber = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/**
 * Parses the numbers between spaces in `text`, keeping the first `capacity` of them from `out[offset]` on.
 * Returns how many there were or, for one that is not a finite number, -1 minus its position in `text`.
 */
export function parseNumbers(
  text: Buffer,
  position: number,
  end: number,
  out: Float32Array,
  offset: number,
  capacity: number,
): number {
  let count = 0;
  for (; position < end; position++) {
    if (text[position] === space) continue;
    const start = position;
    const negative = Number(text[position] === minus);
    position += negative;
    let digits = 0;
    let decimals = 0;
    let digit = 0;
    const first = position;
    while (position < end && (digit = text[position] - zero) >>> 0 < 10) {
      digits = digits * 10 + digit;
      position++;
    }
    const hasWholePart = position > first;
    if (digit === point - zero) {
      const fraction = ++position;
      while (position < end && (digit = text[position] - zero) >>> 0 < 10) {
        digits = digits * 10 + digit;
        position++;
      }
      decimals = position - fraction;
    }
    let value;
    if (hasWholePart && position - first < powersOfTen.length && (position === end || text[position] === space)) {
      value = ((1 - 2 * negative) * digits) / powersOfTen[decimals];
    } else {
      while (position < end && text[position] !== space) position++;
      const token = text.toString('latin1', start, position);
      value = Number(token);
      if (!decimalNumber.test(token) || !Number.isFinite(Math.fround(value))) return -1 - start;
    }
    if (count < capacity) out[offset + count] = value;
    count++;
  }
  return count;
}

/** Sign, "0.", five zeros, nine digits and a space. */
export const maxNumberBytes = 18;

// Each entry is four digits as they lie in memory.
const fourDigits = Uint32Array.from({ length: 1e4 }, (_, n) =>
  [1000, 100, 10, 1].reduce(
    (bytes, unit, byteIndex) => bytes + (zero + (Math.floor(n / unit) % 10)) * 256 ** byteIndex,
    0,
  ),
);

/** Writes each value and a space. Nine significant digits round-trip a float32. */
export function writeNumbers(values: Float32Array, begin: number, end: number, out: Buffer, position: number): number {
  const view = new DataView(out.buffer, out.byteOffset, out.length);
  for (let i = begin; i < end; i++) {
    const magnitude = Math.abs(values[i]);
    if (magnitude >= 9.5 || magnitude < 1e-6) {
      position += out.write(`${Number(values[i].toPrecision(9))} `, position, 'latin1');
      continue;
    }
    out[position] = minus;
    position += Number(values[i] < 0);
    // Counted without branches, which the sizes of trained weights would keep mispredicting.
    let shift = Number(magnitude < 1) + Number(magnitude < 0.1) + Number(magnitude < 0.01) + Number(magnitude < 1e-3);
    if (magnitude < 1e-4) shift += 1 + Number(magnitude < 1e-5);
    const digits = Math.min(999_999_999, magnitude * powersOfTen[8 + shift] + 0.5) | 0;
    const lead = (digits / 1e8) | 0;
    const high = ((digits - lead * 1e8) / 1e4) | 0;
    // "0.000000" goes first. The leading digit then replaces one of its zeros.
    view.setUint32(position, 0x30302e30, true);
    view.setUint32(position + 4, 0x30303030, true);
    out[position + shift + Number(shift > 0)] = zero + lead;
    position += 2 + shift;
    view.setUint32(position, fourDigits[high], true);
    view.setUint32(position + 4, fourDigits[digits - lead * 1e8 - high * 1e4], true);
    out[position + 8] = space;
    position += 9;
  }
  return position;
}

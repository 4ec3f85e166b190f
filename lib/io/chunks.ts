// Byte streams: lookahead, decompression and decoding.
import { pipeline, Readable, type Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import { constants, createGunzip, createZstdDecompress } from 'node:zlib';
import { IsoglossError } from '../common/errors';

export type Chunks = AsyncIterable<Buffer>;

export const chunkBytes = 1 << 20;

/** Returns at least `size` bytes from the start, if there are as many, and the stream with those put back. */
export async function peekBytes(
  chunks: Chunks,
  size: number,
  getSkipLength: (head: Buffer) => number = () => 0,
): Promise<[Buffer, Chunks]> {
  const iterator = chunks[Symbol.asyncIterator]();
  const parts: Buffer[] = [];
  let isDone = false;
  for (let length = 0; length < size;) {
    const next = await iterator.next();
    isDone = next.done === true;
    if (next.done) break;
    parts.push(next.value);
    length += next.value.length;
  }
  const joined = parts.length === 1 ? parts[0] : Buffer.concat(parts);
  let skipped = getSkipLength(joined);
  const head = joined.subarray(skipped);
  // The chunks keep their boundaries, which may be those of documents.
  const pending = parts
    .map((part) => {
      const chunk = part.subarray(skipped);
      skipped = Math.max(0, skipped - part.length);
      return chunk;
    })
    .values();
  // An async generator would cost more than the rest of reading a tiny file.
  const replayed: AsyncIterableIterator<Buffer> = {
    [Symbol.asyncIterator]: () => replayed,
    next() {
      const next = pending.next();
      return next.done && !isDone ? iterator.next() : Promise.resolve(next);
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  };
  return [head, replayed];
}

/** An error in `chunks` or `transform` is thrown when the result is read. */
export const pipeThrough = (chunks: Chunks | Iterable<Uint8Array>, transform: Transform): Chunks =>
  pipeline(Readable.from(chunks, { highWaterMark: 2 }), transform, () => undefined);

/** Reads to the end, and discards the bytes. */
export const drain = (chunks: Chunks): Promise<void> => finished(Readable.from(chunks).resume());

export const isGzip = (head: Uint8Array): boolean => head[0] === 0x1f && head[1] === 0x8b;

/** A zstd frame, or the skippable frame with which pzstd starts. */
const isZstd = (head: Buffer) => /^(28b52ffd|5.2a4d18)/.test(head.toString('hex', 0, 4));

/** Decompresses gzip and zstd, and passes other bytes through. */
export async function decompress(chunks: Chunks): Promise<Chunks> {
  const [head, replayed] = await peekBytes(chunks, 4);
  if (isGzip(head)) return pipeThrough(replayed, createGunzip({ chunkSize: chunkBytes }));
  if (!isZstd(head)) return replayed;
  // Reddit dumps are compressed with --long=31, which zstd refuses by default.
  const params = { [constants.ZSTD_d_windowLogMax]: 31 };
  return pipeThrough(replayed, createZstdDecompress({ chunkSize: chunkBytes, params, rejectGarbageAfterEnd: true }));
}

/** Decodes the input `name`, and rejects bytes that are not UTF-8. */
export async function* decodeUtf8(name: string, chunks: Chunks): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  const decode = (chunk?: Buffer) => {
    try {
      return decoder.decode(chunk, { stream: chunk !== undefined });
    } catch {
      throw createEncodingError(name);
    }
  };
  for await (const chunk of chunks) yield decode(chunk);
  yield decode();
}

export const getBomLength = (head: Uint8Array): number =>
  head[0] === 0xef && head[1] === 0xbb && head[2] === 0xbf ? 3 : 0;

/** UTF-16 in the wrong byte order decodes without an error, but starts with U+FFFE or has U+2000 for each space. */
const hasWrongByteOrder = (text: string) =>
  text.startsWith('\ufffe') || (/[\u2000\u0a00]/.test(text) && !/[ \n]/.test(text));

/** Converts the input `name` from `encoding`, and rejects bytes that are invalid in it. */
export async function* toUtf8(name: string, chunks: Chunks, encoding: string): Chunks {
  const { default: iconv } = await import('iconv-lite');
  if (!iconv.encodingExists(encoding)) {
    throw new IsoglossError(
      'BAD_OPTION',
      `Unknown encoding ${String(encoding)}. Try windows-1252, utf-16 or shift_jis.`,
    );
  }
  const createError = (advice: string, cause?: unknown) =>
    new IsoglossError('BAD_ENCODING', `${name} is not ${encoding} text. ${advice}`, { cause });
  const decoder = iconv.getDecoder(encoding, { fatal: true });
  const decode = (chunk?: Buffer) => {
    try {
      return (chunk ? decoder.write(chunk) : decoder.end()) ?? '';
    } catch (cause) {
      throw createError('Name its encoding with --encoding (the encoding option), such as windows-1252.', cause);
    }
  };
  const [head, replayed] = await peekBytes(chunks, 4096);
  if (/16|ucs/i.test(encoding) && hasWrongByteOrder(iconv.decode(head.subarray(0, 4096), encoding))) {
    throw createError(`Its byte order is the opposite: use --encoding utf-16${/be$/i.test(encoding) ? 'le' : 'be'}.`);
  }
  for await (const chunk of replayed) yield Buffer.from(decode(chunk));
  yield Buffer.from(decode());
}

export const createEncodingError = (location: string): IsoglossError =>
  new IsoglossError(
    'BAD_ENCODING',
    `${location} is not UTF-8 text. Save it as UTF-8, or name its encoding with --encoding (the encoding option), ` +
      'such as windows-1252 or utf-16.',
  );

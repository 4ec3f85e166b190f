// Files and streams in, token ids and document boundaries out.
import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { IsoglossError, throwIfAborted, wrapFileError } from '../common/errors';
import { createYieldPoint } from '../common/event-loop';
import { createProgressReporter, type RunOptions } from '../common/progress';
import { type Chunks, decompress, drain, getBomLength, peekBytes, toUtf8 } from '../io/chunks';
import type { TokenStore } from '../native/corpus';
import { getPrimaryLanguage, type ReadingOptions } from '../options/schemas';
import { CorpusBuilder } from './builder';
import { type DocumentSink, DocumentWriter, type InputSpec } from './document-writer';
import { readFirstTokens } from './first-tokens';
import { detectFormat, headBytes } from './formats/detect';
import { type Format, formats } from './formats/readers';
import { assertNoBinarySignature, assertNotBinary, isParquet } from './formats/unreadable';
import type { Input } from './sources';

export type { DocumentSink, InputSpec };

/** How an input was read. */
export interface InputPreview {
  name: string;
  format: Format;
  firstTokens: string[];
}

export interface Corpus {
  store: TokenStore;
  tokens: number;
  /** By document: where it ends, and how many of its tokens are line ends. */
  ends: Float64Array;
  lines: Float64Array;
  /** Words over the length limit. */
  droppedWords: number;
  inputs: { name: string; bytes: number; sha256?: string }[];
  /** Empty without `previewsInputs`. */
  previews: InputPreview[];
  /** What the readers skipped or assumed. They name files without their directories. */
  notes: string[];
}

export type ReadSettings = ReadingOptions &
  Required<Pick<ReadingOptions, 'tokenize' | 'quotes'>> &
  RunOptions & {
    hashInputs?: boolean;
    previewsInputs?: boolean;
    boundaries?: 'sentences' | 'lines';
    tracksCase?: boolean;
  };

interface ReadListener {
  /** Called about every `progressIntervalMs`. */
  onBytesRead?: (bytesRead: number) => void;
  onInputEnd?: (input: Input, format: Format) => void;
  onNote?: (note: string) => void;
}

const maxNoteCount = 10;
const progressIntervalMs = 50;

/** Decompresses and decodes an input, and detects its format. */
async function openInput(raw: Chunks, { input, fields }: InputSpec, settings: ReadSettings) {
  const { name } = input;
  const decompressed = await decompress(raw);
  let [head, chunks] = await peekBytes(decompressed, headBytes, settings.encoding ? undefined : getBomLength);
  assertNoBinarySignature(name, head);
  if (isParquet(head) || settings.format === 'parquet') return { format: 'parquet' as const, head, chunks };
  if (settings.encoding) {
    const decoded = input.hasDocumentChunks ? chunks : toUtf8(name, chunks, settings.encoding);
    [head, chunks] = await peekBytes(decoded, headBytes, getBomLength);
  }
  assertNotBinary(name, head);
  return { format: detectFormat(input, head, settings, fields.length > 0), head, chunks };
}

/** Passes the documents of each input to `sink`, and returns the inputs' sizes. */
export async function readDocuments(
  specs: readonly InputSpec[],
  sink: DocumentSink,
  settings: ReadSettings,
  { onBytesRead, onInputEnd, onNote = () => undefined }: ReadListener = {},
): Promise<Corpus['inputs']> {
  const { signal, metadata, annotation = 'form' } = settings;
  const inputs: Corpus['inputs'] = [];
  let bytesRead = 0;
  let lastProgressTime = performance.now();
  const yieldToEventLoop = createYieldPoint(signal);
  const yieldPoint = () => {
    if (performance.now() - lastProgressTime > progressIntervalMs) {
      lastProgressTime = performance.now();
      onBytesRead?.(bytesRead);
    }
    return yieldToEventLoop();
  };

  async function* yieldBetweenChunks(chunks: Chunks): Chunks {
    for await (const chunk of chunks) {
      await yieldPoint();
      yield chunk;
    }
  }

  async function* countAndHashBytes(input: Input): Chunks {
    const hash = settings.hashInputs ? createHash('sha256') : undefined;
    const startOffset = bytesRead;
    for await (const chunk of input.open(signal)) {
      bytesRead += chunk.length;
      hash?.update(chunk);
      yield chunk;
    }
    inputs.push({ name: input.name, bytes: bytesRead - startOffset, sha256: hash?.digest('hex') });
  }

  async function readInput(raw: Chunks, spec: InputSpec): Promise<void> {
    const { input, fields } = spec;
    const { format, head, chunks } = await openInput(raw, spec, settings);
    const { label, hasFields, hasLemmas, loadReader } = formats[format];
    if (!hasFields && fields.length > 0) {
      const advice = metadata === undefined ? '--metadata joins a table of fields to files' : `Nor has ${metadata}`;
      throw new IsoglossError('BAD_CORPUS', `${input.name} is ${label}, so it has no field ${fields[0]}. ${advice}.`);
    }
    if (!hasLemmas && annotation !== 'form') {
      throw new IsoglossError(
        'BAD_CORPUS',
        `${input.name} is ${label}, so it has no lemmas for --annotation ${annotation}.`,
      );
    }
    sink.inputName = input.name;
    const read = await loadReader();
    await read(yieldBetweenChunks(chunks), {
      input,
      name: input.name,
      head,
      fields,
      tokenize: settings.tokenize,
      quotes: settings.quotes,
      textField: settings.textField?.toString(),
      annotation,
      output: new DocumentWriter(spec, sink),
      yieldPoint,
      addNote(note) {
        onNote(`${basename(input.name)}: ${note}`);
      },
    });
    sink.flush();
    onInputEnd?.(input, format);
  }

  const joined =
    metadata === undefined ? undefined : await (await import('./metadata.js')).joinMetadata(specs, metadata, onNote);
  for (const spec of specs) {
    const raw = countAndHashBytes(spec.input) as AsyncGenerator<Buffer>;
    const joinedSpec = joined ? joined.get(spec.input) : spec;
    // A metadata table among the inputs is only hashed, so that `inputs` follows `specs`.
    await (joinedSpec ? readInput(raw, joinedSpec) : drain(raw)).catch((error: unknown) => {
      // Closes the file. A pipe may block forever, so this does not wait.
      raw.return(undefined).catch(() => undefined);
      throwIfAborted(signal);
      throw wrapFileError('read', spec.input.name, error);
    });
  }
  return inputs;
}

/** Reads and tokenizes. The caller disposes of `store`. */
export async function readCorpus(specs: readonly InputSpec[], settings: ReadSettings): Promise<Corpus> {
  const { tokenize, boundaries = 'lines', tracksCase, language } = settings;
  const builder = new CorpusBuilder(tokenize, boundaries, tracksCase, getPrimaryLanguage(language));
  using cleanup = new DisposableStack();
  const store = cleanup.use(builder.store);
  const report = createProgressReporter('reading', settings);
  const totalBytes = specs.reduce((sum, { input }) => sum + (input.size ?? Infinity), 0);
  const inputEnds: { name: string; format: Format; end: number }[] = [];
  const notes: string[] = [];
  const inputs = await readDocuments(specs, builder, settings, {
    onBytesRead(bytesRead) {
      report({ fraction: Math.min(1, bytesRead / totalBytes), words: builder.tokens });
    },
    onInputEnd: ({ name }, format) => inputEnds.push({ name, format, end: builder.tokens }),
    onNote: (note) => notes.push(note),
  });
  report({ fraction: 1, words: builder.tokens });
  const documents = store.finishText();
  const firstTokens = settings.previewsInputs
    ? readFirstTokens(
        store,
        inputEnds.map(({ end }) => end),
      )
    : [];
  const previews = firstTokens.map((tokens, index) => {
    const { name, format } = inputEnds[index];
    return { name, format, firstTokens: tokens };
  });
  if (notes.length > maxNoteCount) {
    notes.splice(maxNoteCount, Infinity, `${notes.length - maxNoteCount} more note(s) on input files are not shown.`);
  }
  cleanup.move();
  return { store, tokens: builder.tokens, inputs, previews, notes, ...documents };
}

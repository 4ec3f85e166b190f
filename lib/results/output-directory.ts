// A study's output directory. A study replaces or removes only files that a study wrote.
import { constants, existsSync, lstatSync } from 'node:fs';
import { copyFile, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { IsoglossError, wrapFileError } from '../common/errors';
import { formatList } from '../common/format';
import { getFileId } from '../io/file-id';
import { FileSet, type StagedContent } from '../io/file-set';
import { hashFile } from '../io/hash';
import { lockDirectory } from '../io/lock';
import { checkWritable, createDirectory, removeTempFiles } from '../io/write';
import { resultFileNames } from './layout';
import type { Manifest } from './types';

/** Each file waits for the disk to sync it. Node's thread pool has four threads. */
const concurrentWriteCount = 4;

export const formatJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

async function readManifest(directory: string): Promise<Manifest | undefined> {
  try {
    const manifest = JSON.parse(await readFile(join(directory, 'manifest.json'), 'utf8')) as Manifest;
    return manifest.versions.isogloss ? manifest : undefined;
  } catch {
    return undefined;
  }
}

/** Existing result paths that no study wrote. A manifest without `files` predates that list, and owns them all. */
async function findForeignFiles(directory: string): Promise<string[]> {
  const manifest = await readManifest(directory);
  const isOwned = (name: string) => manifest && (name === 'manifest.json' || !manifest.files || name in manifest.files);
  return resultFileNames.filter((name) => existsSync(join(directory, name)) && !isOwned(name));
}

/** Rejects if writing results to `directory` would replace one of `inputPaths` or a file that no study wrote. */
export async function assertNoOverwrite(directory: string, inputPaths: readonly string[]): Promise<void> {
  const resultIds = new Set(resultFileNames.map((name) => getFileId(join(directory, name))));
  const input = inputPaths.find((path) => resultIds.has(getFileId(path)));
  if (input !== undefined) {
    throw new IsoglossError(
      'BAD_OPTION',
      `The results in ${directory} would overwrite the input ${input}. Choose another output directory.`,
    );
  }
  const foreign = await findForeignFiles(directory);
  if (foreign.length === 0) return;
  throw new IsoglossError(
    'BAD_OPTION',
    `The results in ${directory} would overwrite ${formatList(foreign)}, which no study wrote. ` +
      `Move ${foreign.length > 1 ? 'them' : 'it'}, or choose another output directory.`,
  );
}

export class OutputDirectory {
  private readonly fileSet: FileSet;

  private constructor(
    readonly path: string,
    private readonly lock: Disposable,
  ) {
    this.fileSet = new FileSet(path, resultFileNames);
  }

  /** Checks, creates and locks the directory. */
  static async open(path: string, inputPaths: readonly string[]): Promise<OutputDirectory> {
    await assertNoOverwrite(path, inputPaths);
    await checkWritable(join(await createDirectory(path), 'summary.json'));
    using cleanup = new DisposableStack();
    const directory = new OutputDirectory(path, cleanup.use(await lockDirectory(path)));
    await directory.fileSet.recover();
    cleanup.move();
    return directory;
  }

  /** Copies result files that were edited, or created while the study ran. Returns a note for each. */
  async backUpEditedFiles(signal?: AbortSignal): Promise<string[]> {
    const names = await findForeignFiles(this.path);
    const { files = {} } = (await readManifest(this.path)) ?? {};
    for (const name of resultFileNames) {
      const path = join(this.path, name);
      if (name in files && existsSync(path) && (await hashFile(path, signal)).sha256 !== files[name]) names.push(name);
    }
    const notes = [];
    for (const name of names) {
      const getBackupName = (index: number) => name.replace(/\.\w+$/, `.edited-${index}${extname(name)}`);
      let index = 1;
      while (lstatSync(join(this.path, getBackupName(index)), { throwIfNoEntry: false })) index++;
      const backup = join(this.path, getBackupName(index));
      await copyFile(join(this.path, name), backup, constants.COPYFILE_EXCL).catch((error: unknown) => {
        throw wrapFileError('write', backup, error);
      });
      notes.push(`${name} had been edited, and was kept as ${getBackupName(index)}.`);
    }
    return notes;
  }

  /** Replaces the previous results with `files` and the manifest, all at once or not at all. */
  async writeResults(
    files: ReadonlyMap<string, StagedContent>,
    manifest: Manifest,
    signal?: AbortSignal,
  ): Promise<void> {
    try {
      const hashes = Object.fromEntries(files.keys().map((name) => [name, '']));
      const pendingFiles = [...files];
      const stageFiles = async () => {
        for (let file; (file = pendingFiles.shift());) {
          const [name, content] = file;
          hashes[name] = (await hashFile(await this.fileSet.stage(name, content, signal), signal)).sha256;
        }
      };
      const writers = Array.from({ length: concurrentWriteCount }, stageFiles);
      try {
        await Promise.all(writers);
      } finally {
        // Recovery removes the staging directory, so no writer may still be running.
        pendingFiles.length = 0;
        await Promise.allSettled(writers);
      }
      await this.fileSet.stage('manifest.json', formatJson({ ...manifest, files: hashes }), signal);
      await this.fileSet.commit();
    } finally {
      await this.fileSet.recover();
    }
    for (const name of ['.', 'tables', 'figures']) await removeTempFiles(join(this.path, name));
  }

  [Symbol.dispose](): void {
    this.lock[Symbol.dispose]();
  }
}

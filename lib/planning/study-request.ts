// Everything about a study that can be checked before its corpora are read.
import { basename } from 'node:path';
import { type Lexicon, readLexicon } from '../lexicon/lexicon';
import { parseOptions } from '../options/schemas';
import { resolveHyperparameters } from '../training/hyperparameters';
import { createOptionError, resolveModelFiles, resolveStudyInputs, type StudyInput } from './resolve-varieties';
import { type StudyOptions, studySchema, type StudySettings } from './study-options';
import { readWordLists, type WordLists } from './word-lists';

export interface StudyRequest {
  settings: StudySettings;
  /** Each variety's files, if the study is of models trained elsewhere. `inputs` is then empty. */
  modelFiles?: Map<string, string[]>;
  inputs: StudyInput[];
  lexicon?: Lexicon;
  wordLists: WordLists;
  /** Every file that the study reads. */
  paths: string[];
  notes: string[];
}

export async function resolveStudyRequest(options: StudyOptions): Promise<StudyRequest> {
  const settings = parseOptions(studySchema, options);
  // These two options ask for the text as 0.2.0 prepared it, on which that version's checkpoints continue.
  if (
    settings.boundaries === 'lines' &&
    !settings.deduplicate &&
    (options.tokenize ?? settings.language) === undefined
  ) {
    settings.tokenize = 'words-0.2';
  }
  // Rejects options that contradict each other.
  resolveHyperparameters(settings);
  const modelFiles = await resolveModelFiles(settings);
  if (settings.targets !== undefined && (modelFiles || settings.protocol === 'paper')) {
    throw createOptionError('targets needs the usage test, which needs corpora and a protocol other than paper.');
  }
  const inputs = modelFiles ? [] : await resolveStudyInputs(settings);
  const { lexicon, notes } = await readLexicon(settings.lexicon, settings.language);
  const wordLists = await readWordLists(settings);
  const listPaths = [settings.targets, settings.stopWords, settings.phrases, settings.metadata].filter(
    (list) => typeof list === 'string',
  );
  const corpusPaths = inputs.flatMap(({ input }) => input.path ?? []);
  const paths = [...settings.lexicon, ...listPaths, ...corpusPaths, ...[...(modelFiles?.values() ?? [])].flat()];
  // Notes go into the report, which must not reveal directories.
  const hideDirectories = (note: string) =>
    settings.lexicon.reduce((text, path) => text.replaceAll(path, () => basename(path)), note);
  return { settings, modelFiles, inputs, lexicon, wordLists, paths, notes: notes.map(hideDirectories) };
}

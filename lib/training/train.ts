import { rm } from 'node:fs/promises';
import { IsoglossError, throwIfAborted } from '../common/errors';
import { readCorpus } from '../corpus/read';
import { resolveInputs, type Sources, sourcesSchema } from '../corpus/sources';
import { subscribeToStreams } from '../corpus/streams';
import { getFileId } from '../io/file-id';
import { checkWritable } from '../io/write';
import { getModelFormat } from '../model/formats/save';
import type { Model } from '../model/model';
import { chooseDevices } from '../native/devices';
import { parseOptions } from '../options/schemas';
import { describeCheckpoint } from './checkpoint';
import { resolveHyperparameters } from './hyperparameters';
import { trainModels } from './scheduler';
import type { TrainingJob } from './train-model';
import { type TrainOptions, trainSchema } from './train-options';

/**
 * Trains subword skip-gram vectors, as fastText does, off the event loop. The same text, options and seed
 * give the same bytes on one kind of device.
 *
 * @example
 * const model = await train('corpus.txt', { epoch: 5, onProgress: console.log });
 */
export async function train(sources: Sources, trainOptions: TrainOptions = {}): Promise<Model> {
  subscribeToStreams(sources);
  try {
    return await readAndTrain(sources, trainOptions);
  } catch (error) {
    // A checkpoint of 0.2.0 is keyed by the tokens that `words` gave then.
    const isMismatch = error instanceof IsoglossError && error.code === 'BAD_CHECKPOINT';
    if (!isMismatch || trainOptions.tokenize === 'whitespace') throw error;
    if ((await resolveInputs(sources)).some(({ size }) => size === undefined)) throw error;
    return readAndTrain(sources, { ...trainOptions, tokenize: 'words-0.2' });
  }
}

async function readAndTrain(sources: Sources, trainOptions: TrainOptions): Promise<Model> {
  const settings = parseOptions(trainSchema, trainOptions);
  const { out, signal } = settings;
  const hyperparameters = resolveHyperparameters(settings);
  const inputs = await resolveInputs(parseOptions(sourcesSchema, sources, 'the corpus'));
  throwIfAborted(signal);
  if (out !== undefined) getModelFormat(out);
  const written = [out, settings.checkpoint].filter((path) => path !== undefined);
  const usedFileIds = inputs.flatMap(({ path }) => (path === undefined ? [] : [getFileId(path)]));
  for (const path of written) {
    if (usedFileIds.includes(getFileId(path))) {
      throw new IsoglossError(
        'BAD_OPTION',
        `${path} is named twice: the corpus, out and checkpoint must be different files.`,
      );
    }
    usedFileIds.push(getFileId(path));
    await checkWritable(path);
  }
  const devices = (await chooseDevices(settings.device)).slice(0, 1);

  using cleanup = new DisposableStack();
  const corpus = await readCorpus(
    inputs.map((input) => ({ input, fields: [], onDocument: () => 1 })),
    settings,
  );
  cleanup.use(corpus.store);
  if (corpus.tokens === 0) {
    const names = inputs.length > 3 ? `${inputs.length} files` : inputs.map((input) => input.name).join(', ');
    throw new IsoglossError('CORPUS_TOO_SMALL', `The corpus is empty: 0 words were found in ${names}.`);
  }
  const checkpointPath = settings.checkpoint;
  const scanOptions = { ...settings, fingerprint: checkpointPath !== undefined };
  const subcorpus = await corpus.store.scanSubcorpus(Float64Array.of(0, corpus.tokens), scanOptions);
  hyperparameters.stepSize ||= subcorpus.stepSize;
  const job: TrainingJob = { subcorpus, hyperparameters };
  if (checkpointPath !== undefined) {
    job.checkpoint = describeCheckpoint(subcorpus.fingerprint, hyperparameters, settings.checkpointSeconds, (key) => ({
      path: checkpointPath,
      key: `${key}-${devices[0].architecture}`,
    }));
  }
  const models: Model[] = [];
  await trainModels([job], { ...settings, devices, droppedWords: corpus.droppedWords }, (model) => {
    models.push(model);
  });
  cleanup.dispose();

  using untilSaved = new DisposableStack();
  const model = untilSaved.use(models[0]);
  if (model.training) model.training.notes = corpus.notes;
  if (out !== undefined) await model.save(out, { signal });
  if (checkpointPath !== undefined) await rm(checkpointPath, { force: true });
  untilSaved.move();
  return model;
}

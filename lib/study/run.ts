// A study from start to end: plan, train, analyze, report.
import { analyzeStudy } from '../analysis/analyze';
import { findDifferences } from '../analysis/differences';
import { describeExternalModels } from '../analysis/external-models';
import { collectEvidence } from '../analysis/usage/evidence';
import type { ChosenDevice } from '../common/device';
import { createProgressReporter } from '../common/progress';
import type { StagedContent } from '../io/file-set';
import { chooseDevices } from '../native/devices';
import { initializeDevice } from '../native/vectors';
import { formatJobName, type StudyJob } from '../planning/jobs';
import { createManifest, hashFiles } from '../planning/manifest';
import { createPlan, type Plan } from '../planning/plan';
import { chooseAnalysisThreadCount } from '../planning/resources';
import type { StudyOptions } from '../planning/study-options';
import { resolveStudyRequest, type StudyRequest } from '../planning/study-request';
import { loadFigureLibraries } from '../report/figures/render';
import { renderFiles } from '../report/files';
import { OutputDirectory } from '../results/output-directory';
import { databaseName, type StudyRecords, writeRecords } from '../results/records';
import type { Manifest, Results, Summary } from '../results/types';
import { ModelStore } from '../training/model-store';
import { StudyModels } from './models';
import { removeTaskInputs } from './slurm/tasks';

interface Outcome {
  device: ChosenDevice;
  findings: Omit<Results, 'manifest'>;
  files: Pick<Manifest, 'inputs' | 'models'>;
  evidence?: Partial<StudyRecords>;
  notes: string[];
}

function describeModel(job: StudyJob, file: string): Manifest['models'][number] {
  const { variety, protocol, index } = job;
  const { seed, shuffle, stepSize, negativeGroups, epoch, neg } = job.hyperparameters;
  const described = {
    name: formatJobName(job),
    file,
    variety,
    protocol,
    index,
    seed,
    shuffle,
    stepSize,
    negativeGroups,
  };
  return protocol === 'usage' ? { ...described, epoch, neg } : described;
}

/** Reads and plans while the GPU's driver and contexts initialize, which takes about as long as a small corpus. */
async function planWithDevices(request: StudyRequest): Promise<{ plan: Plan; devices: ChosenDevice[] }> {
  const { settings } = request;
  const deviceFailure = new AbortController();
  const signal = AbortSignal.any([deviceFailure.signal, ...(settings.signal ? [settings.signal] : [])]);
  const prepareDevices = async () => {
    const devices = await chooseDevices(settings.device).catch((error: unknown) => {
      deviceFailure.abort();
      throw error;
    });
    await Promise.all(devices.map(initializeDevice));
    return devices;
  };
  const [devices, plan] = await Promise.allSettled([
    prepareDevices(),
    createPlan({ ...request, settings: { ...settings, signal } }),
  ]);
  if (devices.status === 'rejected') {
    if (plan.status === 'fulfilled') plan.value[Symbol.dispose]();
    throw devices.reason;
  }
  if (plan.status === 'rejected') throw plan.reason;
  return { plan: plan.value, devices: devices.value };
}

async function studyCorpora(request: StudyRequest): Promise<Outcome> {
  const { settings, lexicon } = request;
  const planned = await planWithDevices(request);
  using plan = planned.plan;
  const { devices } = planned;
  const [device] = devices;
  const store = new ModelStore(settings.out);
  await store.create();
  await using models = new StudyModels(store, { ...settings, devices });

  // The published protocol's models take most of the time and decide nothing, so they come last.
  const {
    paper: paperJobs = [],
    shards: shardJobs = [],
    usage: usageJobs = [],
  } = Object.groupBy(plan.jobs, ({ protocol }) => protocol);
  const decidingJobs = [...usageJobs, ...shardJobs];
  const analysisThreadCount = chooseAnalysisThreadCount(plan, { ...settings, devices });
  if (analysisThreadCount > 0) {
    await models.startBackgroundTraining([...decidingJobs, ...paperJobs], analysisThreadCount);
  }
  const options = { ...settings, ...models.analysisOptions, device };
  await models.prepareModels(decidingJobs);
  const differences = await findDifferences(plan, (job) => models.loadVectors(job), lexicon, options);
  const { comparisons, overview, usage } = differences;
  settings.onFindings?.({ comparisons, overview });
  await models.prepareModels(paperJobs);

  // These need no model, so they come before the analysis that waits for the last ones.
  const evidence = usage && (await collectEvidence(plan, usage, settings.signal));
  await loadFigureLibraries();
  const varieties = plan.varieties.map((variety) => ({
    name: variety.name,
    group: settings.varieties?.get(variety.name)?.group,
    modelLoaders: variety.paperJobs.map((job) => () => models.loadVectors(job)),
    vocabulary: variety.sample.words,
    counts: variety.sample,
  }));
  const input = { varieties, comparisons, paperTargets: plan.paperTargets, lexicon, corpora: { plan, differences } };
  const findings = await analyzeStudy(input, options);
  await models.waitUntilStored();
  return {
    device,
    findings,
    files: { inputs: plan.corpus.inputs, models: plan.jobs.map((job) => describeModel(job, models.getPath(job))) },
    evidence,
    notes: plan.notes,
  };
}

async function studyModels(modelFiles: Map<string, string[]>, { settings, lexicon }: StudyRequest): Promise<Outcome> {
  const [device] = await chooseDevices(settings.device);
  const { input, notes } = await describeExternalModels(modelFiles, lexicon, settings);
  const models = [...modelFiles].flatMap(([name, paths]) =>
    paths.map((file, index) => ({ name, file, variety: name, protocol: 'paper' as const, index })),
  );
  const findings = await analyzeStudy(input, { ...settings, device });
  settings.onFindings?.(findings.summary);
  return {
    device,
    findings,
    files: {
      inputs: await hashFiles(
        models.map(({ file }) => file),
        settings.signal,
      ),
      models,
    },
    notes,
  };
}

export async function study(options: StudyOptions): Promise<Summary> {
  const request = await resolveStudyRequest(options);
  const { settings, modelFiles } = request;
  const { out, signal } = settings;
  using directory = await OutputDirectory.open(out, request.paths);

  const { device, findings, files, evidence, notes } = await (modelFiles
    ? studyModels(modelFiles, request)
    : studyCorpora(request));
  const report = createProgressReporter('writing', settings);
  report({ fraction: 0 });
  const inputs = [...files.inputs, ...(await hashFiles(settings.lexicon.concat(settings.metadata ?? []), signal))];
  const manifest = createManifest(request, device, { ...files, inputs });
  const allNotes = [
    ...request.notes,
    ...notes,
    ...findings.summary.notes,
    ...(await directory.backUpEditedFiles(signal)),
  ];
  const summary = { ...findings.summary, notes: [...new Set(allNotes)] };
  const contents = new Map<string, StagedContent>(await renderFiles({ ...findings, summary, manifest }, signal));
  if (evidence) {
    contents.set(databaseName, (path) => {
      writeRecords(path, evidence);
    });
  }
  await directory.writeResults(contents, manifest, signal);
  await new ModelStore(out).removeStaleFiles();
  await removeTaskInputs(out);
  report({ fraction: 1 });
  return summary;
}

import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { exitsOf, type RunPlan, type RunStep } from '../engine/plan.ts';
import { canResume } from '../engine/recovery.ts';
import { followRenames } from '../engine/renames.ts';
import { newRun } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { withLock } from '../project/lock.ts';
import { statsOf } from '../project/paths.ts';
import { explainWriteFailure } from '../project/write.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { changedGateIds } from './gate-digests.ts';
import { readNote } from './notes.ts';
import { runFile, workingCopy } from './places.ts';
import { readPlan } from './plans.ts';
import { redactorFor } from './redact.ts';
import { idForPath, type PlanLocation, RUNS_FOLDER, type RunKey, runKeyOf } from './run-paths.ts';
import { moveRunFile, prepareRunsFolder, pruneRuns } from './runs-folder.ts';
import { fileText, hasStoredRunStarted, type OpenRun, readRun, type StoredRun, saveRun } from './store.ts';
import { DamagedValueError, readValues } from './values.ts';
import { workflowFileOf } from './workflow-file.ts';

export interface RunSession {
  plan: RunPlan;
  /** The session's latest run of the export, live or over. */
  run?: OpenRun;
  /** The session's run file was empty or unreadable, as when history has dropped the run or it has been moved. */
  hadEarlierRun: boolean;
  /** The run has failed just now, as one of its files is damaged. */
  isDamaged?: boolean;
  /** Ends that run, and begins another. */
  beginRun(): Promise<OpenRun>;
}

/** `folder` is where the agent is. */
export interface RunLocation extends PlanLocation {
  key: RunKey;
  folder: string;
  /** A run with no agent has no export to read its plan from. */
  plan?: RunPlan;
}

/** Changes if the plan's steps or wires do. */
export function graphDigest({ steps }: RunPlan): string {
  const wiresOf = (step: RunStep): unknown[] =>
    exitsOf(step).map(({ port, to }) => [port, to.map((target) => target.step)]);
  return digestOf(steps.map((step) => [step.id, wiresOf(step)]));
}

export async function interrupt(run: OpenRun, reason: string): Promise<void> {
  await dispatch(run, { type: 'interrupt', reason });
  saveRun(run);
}

/** Ends the run if it is live, and frees its file for the session's next one. */
async function archive(run: OpenRun): Promise<void> {
  await interrupt(run, 'The workflow was started again in the same session.');
  moveRunFile(run.path, run.path.replace(/json$/, `${idForPath(run.record.id)}.json`));
}

/**
 * Fails the run because `file` is damaged. If it continued, its hooks would be called with defaults in place of the
 * lost values. If it were ignored, the guard would be off.
 */
async function failForDamage(run: OpenRun, file: string): Promise<void> {
  const reason = `${file} is damaged or missing, so the run cannot continue. Start the workflow again.`;
  // The engine fails only a live run, and this one may have stopped earlier and be waiting for a resume.
  run.record = { ...run.record, status: 'running' };
  await dispatch(run, { type: 'fail', reason });
  // Until the agent's turn ends, this refuses the tool calls that a required hook must check first.
  run.progress = { ...run.progress, halted: true };
  saveRun(run);
}

/** Which of the project's workflows a new run belongs to. */
async function originOf({ root, skill, key }: RunLocation): Promise<{ file?: string; isExternal?: true }> {
  if (!skill) return { file: workflowFileOf(root, key.name) };
  const { workflowFileOfSkill } = await import('./owner.ts');
  const file = workflowFileOfSkill(root, skill, key.name);
  return file ? { file } : { isExternal: true };
}

/** What is needed to open the run of one session. */
interface RunSource {
  place: RunLocation;
  plan: RunPlan;
  /** The path of the run's file. */
  path: string;
  /** The `graphDigest` of the plan. */
  planGraphDigest: string;
}

function openStoredRun(
  { place, plan, path, planGraphDigest }: RunSource,
  stored: StoredRun,
  savedValues: OpenRun['values'] = {},
): OpenRun {
  const { root, skill, key } = place;
  const isOutdated = stored.graph !== planGraphDigest;
  const values = isOutdated ? savedValues : followRenames(plan, savedValues, stored.stepNames);
  return {
    ...stored,
    progress: { ...stored.progress, changedGates: changedGateIds(plan, stored.gates) },
    root,
    skill,
    key,
    path,
    plan,
    folder: workingCopy(root, place.folder, key),
    values,
    savedValues,
    redact: redactorFor(root, values, plan),
    endedHooks: [],
    hooksToHandOver: [],
    isOutdated,
  };
}

async function openNewRun(source: RunSource): Promise<OpenRun> {
  const { place, plan, planGraphDigest: graph } = source;
  const state = newRun(plan, randomBytes(4).toString('hex'), new Date().toISOString());
  const workflow = { ...plan.workflow, ...(await originOf(place)) };
  const record = { ...state.record, workflow };
  return openStoredRun(source, { ...state, record, graph, launch: process.env.RUNSHEET_LAUNCH });
}

/** For a run that cannot be read. When Runsheet itself removes one, it empties the file and clears `hasRun`. */
function isDamagedOrDeleted({ place, path }: RunSource): boolean {
  const hasUnreadableContent = Boolean(statsOf(path)?.size);
  if (hasUnreadableContent) return true;
  const shouldHaveContent = Boolean(readNote(place.key)?.hasRun);
  return shouldHaveContent;
}

function sessionOf(source: RunSource, run?: OpenRun): RunSession {
  const session: RunSession = {
    plan: source.plan,
    run,
    hadEarlierRun: false,
    async beginRun() {
      if (session.run) await archive(session.run);
      pruneRuns(source.place.root);
      session.run = await openNewRun(source);
      return session.run;
    },
  };
  return session;
}

/** Opens a session whose run file is missing, empty or unreadable. */
async function openSessionWithoutRun(source: RunSource): Promise<RunSession> {
  const { path } = source;
  const hasFile = existsSync(path);
  const session = sessionOf(source);
  session.hadEarlierRun = hasFile;
  if (!isDamagedOrDeleted(source)) return session;

  // A copy of the damaged file is kept, and a new run is made only to record and report the failure.
  if (hasFile) copyFileSync(path, `${path}.damaged`);
  session.run = await openNewRun(source);
  session.isDamaged = true;
  await failForDamage(session.run, `${RUNS_FOLDER}/${basename(path)}`);
  return session;
}

/**
 * Reads the session's run. One that is damaged, or that no longer fits the plan, is ended first. `hasLostValues` says
 * that the caller has already found a file of the run's values to be damaged.
 */
async function openSession(source: RunSource, { hasLostValues = false } = {}): Promise<RunSession> {
  const stored = readRun(source.path);
  if (!stored) return openSessionWithoutRun(source);
  const values = hasLostValues ? undefined : readValues(stored);
  const run = openStoredRun(source, stored, values);
  const session = sessionOf(source, run);

  if (!values && canResume(run)) {
    // Only a run that could still continue needs its values. Any other keeps its status.
    session.isDamaged = true;
    await failForDamage(run, 'A file of its inputs and results, in the Runsheet data folder,');
  } else if (run.isOutdated && isLive(run.record)) {
    await interrupt(run, 'The workflow was exported with other steps during the run. Start it again.');
  }
  return session;
}

/**
 * A launch opens the run before its agent starts. If that agent has chosen another session id, the run moves to that
 * session's `path`, unless the session already has a run file or the agent has already reported to the launch's run.
 */
function takeOverFromLaunch({ root, key }: RunLocation, path: string): void {
  const launchId = process.env.RUNSHEET_LAUNCH;
  if (!launchId) return;
  // A launch uses its own id as the run's session id.
  const launchKey = runKeyOf(`${key.name}.${launchId}`);
  if (!launchKey || existsSync(path)) return;
  const launchPath = runFile(root, launchKey);
  const run = readRun(launchPath);
  if (!run) return;
  // `run --resume` gives the launch a run that has started already, and marks it until the new agent reports.
  const isWaitingToResume = run.isMoved === true;
  if (isWaitingToResume || !hasStoredRunStarted(run)) moveRunFile(launchPath, path);
}

type SessionWork<Result> = (session: RunSession) => Promise<Result>;

async function workAndSave<Result>(session: RunSession, work: SessionWork<Result>): Promise<Result> {
  const before = session.run && fileText(session.run);
  // Any event shows that the session is in use again. If the event is the session's end, `work` sets this anew.
  if (session.run) session.run.isSessionOver = undefined;
  const result = await work(session);
  const { run } = session;
  const hasChanged = run && (run.values !== run.savedValues || fileText(run) !== before);
  if (hasChanged) saveRun(run);
  return result;
}

async function workOnLockedRun<Result>(source: RunSource, work: SessionWork<Result>): Promise<Result> {
  takeOverFromLaunch(source.place, source.path);
  try {
    return await workAndSave(await openSession(source), work);
  } catch (error) {
    if (!(error instanceof DamagedValueError)) throw error;
    // Some values are read only when they are used. Opening the run again without them fails it.
    return workAndSave(await openSession(source, { hasLostValues: true }), work);
  }
}

/** Locks the session's run, calls `work`, then saves. Nothing is saved if `work` throws. */
export async function withSession<Result>(place: RunLocation, work: SessionWork<Result>): Promise<Result> {
  const plan = place.plan ?? readPlan(place, place.key.name);
  const path = runFile(place.root, place.key);
  const source = { place, plan, path, planGraphDigest: graphDigest(plan) };
  try {
    prepareRunsFolder(dirname(path));
    return await withLock(path, () => workOnLockedRun(source, work));
  } catch (error) {
    throw explainWriteFailure(error, RUNS_FOLDER);
  }
}

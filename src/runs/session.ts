import { randomBytes } from 'node:crypto';
import { copyFileSync, existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { exitsOf, type RunPlan } from '../engine/plan.ts';
import { canResume } from '../engine/recovery.ts';
import { hasStarted, newRun } from '../engine/run.ts';
import { digestOf } from '../project/digest.ts';
import { withLock } from '../project/lock.ts';
import { statsOf } from '../project/paths.ts';
import { explainWriteFailure } from '../project/write.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { readNote } from './notes.ts';
import { runFile, workingCopy } from './places.ts';
import { redactorFor } from './redact.ts';
import { RUNS_FOLDER, type RunHome, type RunKey, runKeyOf } from './run-paths.ts';
import { workflowFileOf } from './start.ts';
import {
  fileText,
  moveRunFile,
  type OpenRun,
  prepareRunsFolder,
  pruneRuns,
  readPlan,
  readRun,
  type StoredRun,
  saveRun,
} from './store.ts';
import { DamagedValueError, readValues } from './values.ts';

export interface RunSession {
  plan: RunPlan;
  /** The session's latest run of the export, live or over. */
  run?: OpenRun;
  /** The session had a run, but history has dropped it or another session has taken it over. */
  isForgotten: boolean;
  /** The run has failed just now, as one of its files is damaged. */
  isDamaged?: boolean;
  /** Ends that run, and begins another. */
  beginRun(): Promise<OpenRun>;
}

/** `folder` is where the agent is. */
export interface RunLocation extends RunHome {
  key: RunKey;
  folder: string;
  /** A run with no agent has no export to read its plan from. */
  plan?: RunPlan;
}

export const graphDigest = ({ steps }: RunPlan): string =>
  digestOf(steps.map((step) => [step.id, exitsOf(step).map(({ port, to }) => [port, to.map(({ step }) => step)])]));

export async function interrupt(run: OpenRun, reason: string): Promise<void> {
  await dispatch(run, { type: 'interrupt', reason });
  saveRun(run);
}

/** Ends the run if it is live, and frees its file for the session's next one. */
async function archive(run: OpenRun): Promise<void> {
  await interrupt(run, 'The workflow was started again in the same session.');
  moveRunFile(run.path, run.path.replace(/json$/, `${run.record.id.replace(/\W/g, '')}.json`));
}

/** Continuing would call hooks with defaults in place of the lost values, or would switch the guard off. */
async function failForDamage(run: OpenRun, file: string): Promise<void> {
  const reason = `${file} is damaged or missing, so the run cannot continue. Start the workflow again.`;
  run.record = { ...run.record, status: 'running' };
  await dispatch(run, { type: 'fail', reason });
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

/** Reads the session's run. One that is damaged, or that no longer fits the plan, is ended first. */
async function openSession(
  place: RunLocation,
  plan: RunPlan,
  path: string,
  hasLostValues = false,
): Promise<RunSession> {
  const { root, skill, key } = place;
  const graph = graphDigest(plan);

  function open(stored: StoredRun, values: OpenRun['values'] = {}): OpenRun {
    return {
      ...stored,
      root,
      skill,
      key,
      path,
      plan,
      folder: workingCopy(root, place.folder, key),
      values,
      savedValues: values,
      redact: redactorFor(root, values, plan),
      finished: [],
      handedOver: [],
      isOutdated: stored.graph !== graph,
    };
  }

  async function openNew(): Promise<OpenRun> {
    const state = newRun(plan, randomBytes(4).toString('hex'), new Date().toISOString());
    const workflow = { ...plan.workflow, ...(await originOf(place)) };
    return open({ ...state, record: { ...state.record, workflow }, graph, launch: process.env.RUNSHEET_LAUNCH });
  }

  const stored = readRun(path);
  const values = stored && !hasLostValues ? readValues(stored) : undefined;
  const session: RunSession = {
    plan,
    run: stored && open(stored, values),
    isForgotten: !stored && existsSync(path),
    async beginRun() {
      if (session.run) await archive(session.run);
      pruneRuns(root);
      session.run = await openNew();
      return session.run;
    },
  };

  const { run } = session;
  // A run that was dropped on purpose leaves an empty file, and a note that does not know of the run.
  if (!run && (statsOf(path)?.size || readNote(key)?.hasRun)) {
    if (existsSync(path)) copyFileSync(path, `${path}.damaged`);
    session.run = await openNew();
    session.isDamaged = true;
    await failForDamage(session.run, `${RUNS_FOLDER}/${basename(path)}`);
  } else if (run && !values && canResume(run)) {
    session.isDamaged = true;
    await failForDamage(run, 'A file of its inputs and results, in the Runsheet data folder,');
  } else if (run?.isOutdated && isLive(run.record)) {
    await interrupt(run, 'The workflow was exported with other steps during the run. Start it again.');
  }
  return session;
}

/** A launch opens the run before its agent starts. If that agent has chosen another session id, the run moves there. */
function takeOverFromLaunch({ root, key }: RunLocation, path: string): void {
  const launchKey = runKeyOf(`${key.name}.${process.env.RUNSHEET_LAUNCH ?? ''}`);
  if (!launchKey || existsSync(path)) return;
  const launchPath = runFile(root, launchKey);
  const run = readRun(launchPath);
  if (run && (run.isMoved || !hasStarted({ ...run, values: {} }))) moveRunFile(launchPath, path);
}

/** Locks the session's run, calls `work`, then saves. Nothing is saved if `work` throws. */
export async function withSession<Result>(
  place: RunLocation,
  work: (session: RunSession) => Promise<Result>,
): Promise<Result> {
  const plan = place.plan ?? readPlan(place, place.key.name);
  const path = runFile(place.root, place.key);

  async function workAndSave(session: RunSession): Promise<Result> {
    const before = session.run && fileText(session.run);
    if (session.run) session.run.isSessionOver = undefined;
    const result = await work(session);
    const { run } = session;
    if (run && (run.values !== run.savedValues || fileText(run) !== before)) saveRun(run);
    return result;
  }

  try {
    prepareRunsFolder(dirname(path));
    return await withLock(path, async () => {
      takeOverFromLaunch(place, path);
      try {
        return await workAndSave(await openSession(place, plan, path));
      } catch (error) {
        if (!(error instanceof DamagedValueError)) throw error;
        return workAndSave(await openSession(place, plan, path, true));
      }
    });
  } catch (error) {
    throw explainWriteFailure(error, RUNS_FOLDER);
  }
}

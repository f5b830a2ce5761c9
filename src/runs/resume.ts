import { randomUUID } from 'node:crypto';
import { dirname, join } from 'node:path';
import type { RunPlan } from '../engine/plan.ts';
import { canResume } from '../engine/recovery.ts';
import { withLock } from '../project/lock.ts';
import { replaceFile } from '../project/replace-file.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { recordForDisplay } from './history.ts';
import { runName } from './run-paths.ts';
import { dropRun, moveRunFile, runFilesNamed } from './runs-folder.ts';
import { graphDigest } from './session.ts';
import { fileText, readRun, type StoredRun } from './store.ts';
import { readValues } from './values.ts';

/** Returns why the run cannot be resumed, as the rest of a sentence about it. */
function refusalOf(run: StoredRun, plan: RunPlan): string | undefined {
  const { status } = recordForDisplay(run);
  const startAgain = 'Start the workflow again';
  // No agent works on a moved run until its new session has reported, so it can be moved again.
  const isOpenInAgent = isLive({ status }) && !run.isMoved;
  if (isOpenInAgent) return 'is still open in the agent. Continue it there, or end that session';
  if (!canResume(run)) {
    const state = status === 'failed' ? 'has failed and cannot be resumed' : `is ${status}`;
    return `${state}. ${startAgain}`;
  }
  if (run.graph !== graphDigest(plan)) return `began when the workflow had other steps. ${startAgain}`;
  if (!readValues(run)) return `has lost its inputs and results. ${startAgain}`;
}

/** The runs that were started under this command name. `run` is undefined for a damaged file. */
function runsNamed(root: string, name: string): { path: string; run: StoredRun | undefined }[] {
  return runFilesNamed(root, name).map((path) => ({ path, run: readRun(path) }));
}

/** Says why `moveToNewSession` would refuse the run with this id. Returns undefined if it would not. */
export function resumeRefusal(root: string, plan: RunPlan, id: string): string | undefined {
  const run = runsNamed(root, plan.name).find((stored) => stored.run?.record.id === id)?.run;
  if (!run) return `The run ${id} was not started as /${plan.name}. Start the workflow again.`;
  const refusal = refusalOf(run, plan);
  return refusal && `The run ${id} ${refusal}.`;
}

function waitsForResume(run: StoredRun): boolean {
  if (run.isMoved) return true;
  return canResume(run) && !isLive(recordForDisplay(run));
}

/**
 * Moves a run to a new session, whose first report continues it. With no `id`, it takes the latest run that can be
 * resumed.
 */
export async function moveToNewSession(
  root: string,
  plan: RunPlan,
  id?: string,
): Promise<{ id: string; session: string }> {
  const { name } = plan;
  const isWanted = (run: StoredRun): boolean => (id ? run.record.id === id : waitsForResume(run));
  const path = runsNamed(root, name).find(({ run }) => run && isWanted(run))?.path;
  const wanted = id ? `run ${id}` : 'failed or interrupted run';
  const missing = new UserError(
    'notFound',
    `There is no ${wanted} of /${name} to continue. runsheet history lists the runs.`,
  );
  if (!path) throw missing;
  return withLock(path, async () => {
    const run = readRun(path);
    if (!run) throw missing;
    const refusal = refusalOf(run, plan);
    if (refusal) throw new UserError('failed', `The run ${run.record.id} ${refusal}.`);
    const session = randomUUID();
    replaceFile(path, fileText({ ...run, isMoved: true }), 0o600);
    moveRunFile(path, join(dirname(path), `${runName({ name, session })}.json`));
    // An empty file is left at the old path, so that the old session does not begin a new run if it is still open.
    dropRun(path);
    return { id: run.record.id, session };
  });
}

// A launch opens and closes its run's record, because an agent that is ended from outside reports nothing.
import { hostname } from 'node:os';
import { basename } from 'node:path';
import type { RunRecord } from '../../engine/state.ts';
import { isLive } from '../../workflow/run-status.ts';
import { dispatch } from '../dispatch.ts';
import { writeNote } from '../notes.ts';
import { runFile } from '../places.ts';
import { type RunLocation, withSession } from '../session.ts';
import { readRun, type StoredRun, saveRun, storedRuns } from '../store.ts';
import type { Ending } from './types.ts';

export const runAt = ({ root, key }: RunLocation): StoredRun | undefined => readRun(runFile(root, key));

/** Begins the run before the agent's first report, so that it is in history even if that report never comes. */
export async function openRun(place: RunLocation, workflowFile: string): Promise<void> {
  const { root, skill, key } = place;
  // This tells the session's reports and hooks which plan to follow.
  writeNote(key, { root, skill, file: runFile(root, key), allowed: [], loadedIn: 'none' });
  await withSession(place, async (session) => {
    const run = session.run ?? (await session.beginRun());
    run.record.workflow = { ...run.record.workflow, file: workflowFile, isExternal: undefined };
    run.runner = { pid: process.pid, host: hostname() };
    saveRun(run);
  });
}

/** Ends the run if it is live. Returns whether it was, or had yet to be resumed. */
export function closeRun(place: RunLocation, { status, reason }: Ending): Promise<boolean> {
  return withSession(place, async ({ run }) => {
    if (!run || !isLive(run.record)) return run?.isMoved === true;
    await dispatch(
      run,
      status === 'failed' ? { type: 'fail', reason, resumable: true } : { type: 'interrupt', reason },
    );
    return true;
  });
}

/** The latest run of an export that was begun under this launch. An agent in a terminal may change its session. */
export function runOfLaunch(root: string, name: string, launch: string, resumedId?: string): RunRecord | undefined {
  for (const { path } of storedRuns(root)) {
    const run = basename(path).startsWith(`${name}.`) ? readRun(path) : undefined;
    if (run && (run.launch === launch || run.record.id === resumedId)) return run.record;
  }
  return undefined;
}

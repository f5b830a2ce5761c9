// A launch opens and closes its run's record, because an agent that is ended from outside reports nothing.
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import type { RunRecord } from '../../engine/record.ts';
import { hasStarted } from '../../engine/run.ts';
import type { Workflow } from '../../workflow/document.ts';
import { isLive } from '../../workflow/run-status.ts';
import { dispatch } from '../dispatch.ts';
import { recordLaunch } from '../origin.ts';
import { notePlanLocation, runFile } from '../places.ts';
import { runKeyOfFile } from '../run-paths.ts';
import { runFilesNamed } from '../runs-folder.ts';
import { type RunLocation, withSession } from '../session.ts';
import { type OpenRun, readRun, type StoredRun, saveRun } from '../store.ts';
import type { Ending } from './types.ts';

/**
 * Finds where a launch's run is stored now. It is opened under the launch's id, but the agent may since have moved it
 * to a session of its own. The run's `launch` field still names the launch.
 */
function currentPlace(place: RunLocation): RunLocation {
  const { root, key } = place;
  if (existsSync(runFile(root, key))) return place;
  for (const path of runFilesNamed(root, key.name)) {
    const ownKey = runKeyOfFile(path);
    if (ownKey && readRun(path)?.launch === key.session) return { ...place, key: ownKey };
  }
  return place;
}

export function runAt(place: RunLocation): StoredRun | undefined {
  const { root, key } = currentPlace(place);
  return readRun(runFile(root, key));
}

/** Begins the run before the agent's first report, so that it is in history even if that report never comes. */
export async function openRun(
  place: RunLocation,
  workflowFile: string,
  { workflow, inputs }: { workflow: Workflow; inputs: Map<string, string> },
): Promise<OpenRun> {
  notePlanLocation(place.key, place);
  return withSession(place, async (session) => {
    const run = session.run ?? (await session.beginRun());
    // A temporary export can be taken for a skill from outside the project, so the workflow's real file is set here.
    run.record.workflow = { ...run.record.workflow, file: workflowFile, isExternal: undefined };
    // A launch uses its own id as the run's session id.
    run.launch = place.key.session;
    recordLaunch(run, workflow);
    run.runner = { pid: process.pid, host: hostname() };
    // A run that is resumed after its first report keeps the inputs that it has.
    if (!hasStarted(run)) {
      for (const [name, value] of inputs) run.values = { ...run.values, [`inputs.${name}`]: value };
    }
    saveRun(run);
    return run;
  });
}

/** Whether the run has been given to this session to resume. It becomes live with the agent's first report. */
export const isWaitingToResume = (run: StoredRun): boolean => run.isMoved === true;

/** Ends the run if it is live. Returns true if the run was unfinished: live, or waiting to be resumed. */
export function closeRun(place: RunLocation, { status, reason }: Ending): Promise<boolean> {
  return withSession(currentPlace(place), async ({ run }) => {
    if (!run) return false;
    if (!isLive(run.record)) return isWaitingToResume(run);
    if (status === 'failed') await dispatch(run, { type: 'fail', reason, resumable: true });
    else await dispatch(run, { type: 'interrupt', reason });
    return true;
  });
}

/**
 * The latest run of an export that was begun under this launch, or that the launch has resumed (`resumedId`). It is not
 * looked up by session, because an agent in a terminal may change its session.
 */
export function runOfLaunch(root: string, name: string, launch: string, resumedId?: string): RunRecord | undefined {
  const latestFirst = runFilesNamed(root, name);
  for (const path of latestFirst) {
    const run = readRun(path);
    if (run && (run.launch === launch || run.record.id === resumedId)) return run.record;
  }
  return undefined;
}

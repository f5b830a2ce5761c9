import { hostname } from 'node:os';
import type { RunRecord } from '../engine/record.ts';
import { closedRecord } from '../engine/run.ts';
import { currentFileOf } from '../project/workflows/moves.ts';
import { workflowFileOfOldRun } from './owner.ts';
import { storedRuns } from './runs-folder.ts';
import { readRun, type StoredRun } from './store.ts';

const HOUR_MS = 3_600_000;
/** An agent sends no event when the user interrupts a turn, so a long silence is the only sign of it. */
const SILENT_HOURS = { running: 2, waiting: 24 };

/** Signal 0 only tests whether the process exists. EPERM means that it does, but belongs to another user. */
function isProcessAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Whether the process that worked on a run has ended. That is known only for a process on this machine. */
export const hasEnded = (runner: StoredRun['runner']): boolean =>
  runner?.host === hostname() && !isProcessAlive(runner.pid);

/**
 * Shows a live run as interrupted if its session has gone. The file is not changed, since the session may be resumed.
 */
export function recordForDisplay({ record, runner, isSessionOver }: StoredRun): RunRecord {
  if (record.status !== 'running' && record.status !== 'waiting') return record;
  if (isSessionOver || hasEnded(runner)) {
    return closedRecord(record, 'interrupted', 'The agent or Runsheet ended before the workflow did.');
  }
  const hours = SILENT_HOURS[record.status];
  const isSilent = Date.now() - Date.parse(record.updatedAt) > hours * HOUR_MS;
  return isSilent ? closedRecord(record, 'interrupted', `There has been no activity for ${hours} hours.`) : record;
}

/** A damaged file is skipped. */
export const readStoredRuns = (root: string): StoredRun[] =>
  storedRuns(root).flatMap(({ path }) => readRun(path) ?? []);

/** Returns all runs, the newest first. */
export function readHistory(root: string, stored = readStoredRuns(root)): RunRecord[] {
  return stored.map(recordForDisplay).sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

/** The runs of the workflow in `file`, also from before a rename. The newest come first. */
export function runsOfWorkflow(
  root: string,
  { file, id, name }: { file: string; id: string; name: string },
  stored?: StoredRun[],
): RunRecord[] {
  // An old run names no file. Finding its owner is slow, so that is done once, and only if there is such a run.
  let ownsOldRuns: boolean | undefined;
  return readHistory(root, stored).filter(({ workflow, startedAt }) => {
    if (workflow.file !== undefined) return currentFileOf(root, workflow.file, Date.parse(startedAt)) === file;
    if (workflow.isExternal || workflow.id !== id || workflow.name !== name) return false;
    ownsOldRuns ??= workflowFileOfOldRun(root, name) === file;
    return ownsOldRuns;
  });
}

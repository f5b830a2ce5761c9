import { hostname } from 'node:os';
import { closedRecord } from '../engine/run.ts';
import type { RunRecord } from '../engine/state.ts';
import { isLive } from '../workflow/run-status.ts';
import { readRun, type StoredRun, storedRuns } from './store.ts';

const DAY_MS = 86_400_000;

function isProcessAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Nothing tells us that a session was killed, so a reader works it out. The file stays, in case it is resumed. */
export function shownRecord({ record, claude }: StoredRun): RunRecord {
  const isGone =
    claude?.host === hostname() ? !isProcessAlive(claude.pid) : Date.now() - Date.parse(record.updatedAt) > DAY_MS;
  return isLive(record) && isGone
    ? closedRecord(record, 'interrupted', 'Claude Code ended before the workflow did.')
    : record;
}

/** The newest first. A damaged file is passed over. */
export function readHistory(root: string): RunRecord[] {
  return storedRuns(root)
    .flatMap(({ path }) => readRun(path) ?? [])
    .map(shownRecord)
    .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

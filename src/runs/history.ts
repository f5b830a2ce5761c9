import { hostname } from 'node:os';
import { isProcessAlive } from '../project/lock.ts';
import { isLive } from '../workflow/run-status.ts';
import { readRunFile, storedRuns } from './files.ts';
import type { RunFile, RunRecord, RunStatus } from './types.ts';

const DAY_MS = 86_400_000;

/** Ends the record, and the hooks that were still under way. */
export function closeRecord(record: RunRecord, status: RunStatus, reason?: string): void {
  Object.assign(record, { status, reason });
  for (const execution of record.hooks) {
    if (execution.status !== 'running' && execution.status !== 'waiting') continue;
    const error = `The run ended first.${execution.status === 'running' ? ' The tool may have acted all the same.' : ''}`;
    Object.assign(execution, { status: execution.required ? 'failed' : 'skipped', error });
  }
}

/** Nothing tells us that a session was killed, so a reader works it out. The file stays, in case it is resumed. */
function recordOf({ record, progress: { claude } }: RunFile): RunRecord {
  const isGone =
    claude?.host === hostname() ? !isProcessAlive(claude.pid) : Date.now() - Date.parse(record.updatedAt) > DAY_MS;
  if (isLive(record) && isGone) closeRecord(record, 'interrupted', 'Claude Code ended before the workflow did.');
  return record;
}

/** The newest first. A damaged file is passed over. */
export function readHistory(root: string): RunRecord[] {
  return storedRuns(root)
    .flatMap(({ path }) => readRunFile(path) ?? [])
    .map(recordOf)
    .sort((a, b) => Date.parse(b.startedAt) - Date.parse(a.startedAt));
}

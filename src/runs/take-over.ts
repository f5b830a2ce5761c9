// `run --resume` sets a run aside for a new session. Some agents choose their session id themselves, so their first
// report names the run, and it is moved to that session.
import { basename } from 'node:path';
import { hasStarted } from '../engine/run.ts';
import { withLock } from '../project/lock.ts';
import { UserError } from '../workflow/errors.ts';
import { runFile } from './places.ts';
import type { RunLocation } from './session.ts';
import { moveRunFile, readRun, storedRuns } from './store.ts';

export function takeOverMovedRun({ root, key }: RunLocation, runId: string): Promise<void> {
  const ownPath = runFile(root, key);
  const paths = storedRuns(root)
    .map(({ path }) => path)
    .filter((path) => basename(path).startsWith(`${key.name}.`));
  const path = paths.find((one) => readRun(one)?.record.id === runId);
  const refusal = new UserError('invalid', `Only the user can continue the run ${runId}, with runsheet run --resume.`);
  if (!path) throw refusal;
  return withLock(path, async () => {
    if (path === ownPath) return;
    if (!readRun(path)?.isMoved) throw refusal;
    const own = readRun(ownPath);
    if (own && hasStarted({ ...own, values: {} }))
      throw new UserError('invalid', 'This session has a run of its own. Start a new one.');
    moveRunFile(path, ownPath);
  });
}

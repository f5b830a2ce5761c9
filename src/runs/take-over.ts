// `run --resume` sets a run aside for a new session. Some agents choose their session id themselves, so their first
// report names the run, and it is moved to that session.
import { withLock } from '../project/lock.ts';
import { UserError } from '../workflow/errors.ts';
import { runFile } from './places.ts';
import { moveRunFile, runFilesNamed } from './runs-folder.ts';
import type { RunLocation } from './session.ts';
import { hasStoredRunStarted, readRun } from './store.ts';

/** Moves the run `runId` to the session in `key`. Throws unless the user has set it aside with `run --resume`. */
export function takeOverMovedRun({ root, key }: RunLocation, runId: string): Promise<void> {
  const ownPath = runFile(root, key);
  const currentPath = runFilesNamed(root, key.name).find((candidate) => readRun(candidate)?.record.id === runId);
  const refusal = new UserError('invalid', `Only the user can continue the run ${runId}, with runsheet run --resume.`);
  if (!currentPath) throw refusal;
  return withLock(currentPath, async () => {
    const isAlreadyHere = currentPath === ownPath;
    if (isAlreadyHere) return;
    // The file is read again, because another process may have changed it before the lock was taken.
    const isSetAside = readRun(currentPath)?.isMoved;
    if (!isSetAside) throw refusal;
    const ownRun = readRun(ownPath);
    if (ownRun && hasStoredRunStarted(ownRun)) {
      throw new UserError('invalid', 'This session has a run of its own. Start a new one.');
    }
    moveRunFile(currentPath, ownPath);
  });
}

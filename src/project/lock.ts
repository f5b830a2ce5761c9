import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { LockOptions } from 'proper-lockfile';
import { explainWriteFailure } from './write.ts';

const STALE_MS = 5000;

const OPTIONS: LockOptions = {
  realpath: false,
  // A holder touches its lock every second, so one that was killed holds the others up for about five.
  update: 1000,
  stale: STALE_MS,
  // The lock's folder was deleted, or we were suspended. Throwing from a timer would only cut the work short.
  onCompromised: () => undefined,
};

// A write over the system's limit on file size raises this signal. Without a listener, the lock library would end the
// process on it. With this empty one, only the write fails, and the user gets its error.
process.on('SIGXFSZ', () => undefined);

type Release = () => void;

/**
 * Returns undefined if someone else holds the lock. The synchronous call replaces a stale lock without a pause in which
 * another caller could find it stale too.
 */
async function tryLock(path: string): Promise<Release | undefined> {
  // Once this library is loaded, Ctrl+C has to wait for the event loop. So it is not loaded until the first write.
  const { lockSync } = await import('proper-lockfile');
  try {
    return lockSync(path, OPTIONS);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
    return undefined;
  }
}

/**
 * Sets the date of a lock to now if it is in the future, as it can be after the clock was set back. Otherwise the lock
 * of a killed process would not count as stale until that date had passed.
 */
function correctFutureDate(path: string): void {
  const lockPath = `${path}.lock`;
  const now = new Date();
  const changedAt = fs.statSync(lockPath, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changedAt > now.getTime() + STALE_MS) fs.utimesSync(lockPath, now, now);
}

/** Calls `work` while no other process or caller holds the lock for `path`. The file need not exist, but its folder must. */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  let release = await tryLock(path);
  while (!release) {
    correctFutureDate(path);
    // The delay is random, so that several waiting processes do not all try again at the same moment.
    await sleep(10 + Math.random() * 20);
    release = await tryLock(path);
  }
  try {
    return await work();
  } finally {
    try {
      release();
    } catch {
      // The lock is already gone, and the work's own outcome matters more.
    }
  }
}

/**
 * Calls `work` while no other Runsheet writes in `folder`. Use it when a write depends on a check. It creates the
 * folder, and an error message names `subject`.
 */
export async function withFolderLock<Result>(
  folder: string,
  subject: string,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    fs.mkdirSync(folder, { recursive: true });
    return await withLock(join(folder, '.runsheet-writing'), work);
  } catch (error) {
    throw explainWriteFailure(error, subject);
  }
}

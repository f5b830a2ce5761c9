import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LockOptions, lock } from 'proper-lockfile';
import { explainWriteFailure } from './write.ts';

const OPTIONS: LockOptions = {
  realpath: false,
  // A holder touches its lock every second, so one that was killed holds the others up for about five.
  update: 1000,
  stale: 5000,
  // The lock's folder was deleted, or we were suspended. Throwing from a timer would only cut the work short.
  onCompromised: () => undefined,
  // The library's lock is a folder. Earlier versions of Runsheet made a file there, which is as stale when left behind.
  fs: { ...fs, rmdir: (path: string, done: fs.NoParamCallback) => fs.rm(path, { recursive: true, force: true }, done) },
};

// The library would end the process on this signal, which Node ignores. The write that raised it fails by itself.
process.on('SIGXFSZ', () => undefined);

type Release = () => Promise<void>;

/** Gives nothing if another holds the lock. */
async function tryLock(path: string): Promise<Release | undefined> {
  try {
    const release = await lock(path, OPTIONS);
    return () => release().catch(() => undefined);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOCKED') throw error;
  }
}

/** Does `work` while no other process or caller does any for `path`. The file need not exist, but its folder must. */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  for (;;) {
    // Two who find a lock stale at once would both remove it, and one would remove the other's new one. So they try in turn.
    const endTurn = await tryLock(`${path}.turn`);
    const release = endTurn && (await tryLock(path).finally(endTurn));
    if (release) return work().finally(release);
    await sleep(10 + Math.random() * 20);
  }
}

/**
 * For a check and the write that rests on it: no other Runsheet does either in `folder` meanwhile. It makes the folder.
 * A failure names `subject`.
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

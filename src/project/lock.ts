import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const HEARTBEAT_MS = 500;
/** A holder in a sandbox has a pid that means nothing here, so one that looks dead is given a few heartbeats too. */
const DEAD_AFTER_MS = 2000;
const SILENT_AFTER_MS = 30_000;

export function isProcessAlive(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function isAbandoned(path: string): boolean {
  try {
    const patience = isProcessAlive(Number(readFileSync(path, 'utf8'))) ? SILENT_AFTER_MS : DEAD_AFTER_MS;
    return Date.now() - statSync(path).mtimeMs > patience;
  } catch {
    return false;
  }
}

function take(path: string): boolean {
  try {
    writeFileSync(path, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    if (isAbandoned(path)) rmSync(path, { force: true });
    return false;
  }
}

/** Parallel tool calls fire hooks at once, each in its own process. They take turns with the run's file. */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  while (!take(path)) await sleep(10 + Math.random() * 20);
  const heartbeat = setInterval(() => {
    try {
      utimesSync(path, new Date(), new Date());
    } catch {
      // The user has deleted the history.
    }
  }, HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(path, { force: true });
  }
}

import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, UserError } from '../workflow/errors.ts';
import { canonicalJson } from '../workflow/values.ts';

/** A path in the user's data folder. Each record is a file of its own, so that processes never undo each other. */
export function dataPath(...parts: string[]): string {
  return join(process.env.RUNSHEET_HOME || envPaths('runsheet', { suffix: '' }).data, ...parts);
}

export function writeData(path: string, write: () => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    write();
  } catch (error) {
    throw new UserError(
      'failed',
      `Runsheet cannot write to its data folder (${messageOf(error)}). Set RUNSHEET_HOME to a folder that you can write to.`,
    );
  }
}

/** Writes a file wholly or not at all. */
export function replaceFile(path: string, text: string, mode: number | undefined): void {
  const temporary = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, text, { mode, flag: 'wx' });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** One spelling for a folder, however it was reached. */
export function realFolder(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** The order of an object's keys does not count. */
export function digestOf(...parts: unknown[]): string {
  return createHash('sha256').update(canonicalJson(parts)).digest('hex');
}

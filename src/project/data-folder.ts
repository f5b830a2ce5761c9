import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, UserError } from '../workflow/errors.ts';
import { replaceFile } from './write.ts';

/** A path in the user's data folder. Each record is a file of its own, so that processes never undo each other. */
export function dataPath(...parts: string[]): string {
  return join(process.env.RUNSHEET_HOME || envPaths('runsheet', { suffix: '' }).data, ...parts);
}

/** Writes a file there that only the user can read. */
export function writeData(path: string, text: string, mode = 0o600): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    replaceFile(path, text, mode);
  } catch (error) {
    throw new UserError(
      'failed',
      `Runsheet cannot write to its data folder (${messageOf(error)}). Set RUNSHEET_HOME to a folder that you can write to.`,
    );
  }
}

import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UserError } from '../workflow/errors.ts';
import { replaceFile } from './replace-file.ts';

/** Writes a file in the data folder that only the user can read. */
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

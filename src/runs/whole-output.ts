// A run's record keeps only the end of what a command printed. The whole of it is kept in a file beside the run.
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { CommandOutcome } from '../engine/events.ts';
import { replaceFile } from '../project/replace-file.ts';
import { keepNewest } from './keep-newest.ts';
import { runsFolders } from './places.ts';
import { MAX_TEXT } from './redact.ts';
import { idForPath } from './run-paths.ts';
import type { OpenRun } from './store.ts';

export const OUTPUT_FOLDER = 'output';
/** How many runs keep their output. */
const MAX_KEPT = 30;

function outputPath(runsFolder: string, runId: string, entryNumber: number): string {
  return join(runsFolder, OUTPUT_FOLDER, idForPath(runId), `${entryNumber}.txt`);
}

/** Whether `recorded`, the output in the record, is only a part of what the command printed. */
function isCutInRecord(recorded: string, printed: string): boolean {
  // The mark of a cut usually takes the text past the limit. Masking or a split character can leave it shorter.
  return recorded.length > MAX_TEXT || (printed.length > MAX_TEXT && recorded.startsWith('…'));
}

/**
 * Saves the masked output of the command that has just ended, if the record has cut it. The command's history entry is
 * the first after the one numbered `lastEntryBefore`. It gets `isCut` only once the file is saved.
 */
export function keepWholeOutput(run: OpenRun, lastEntryBefore: number, { log, stdout, stderr }: CommandOutcome): void {
  const { record } = run;
  const entry = record.steps.find(({ number = 0 }) => number > lastEntryBefore);
  if (entry?.number === undefined) return;
  const printed = (log ?? `${stdout}\n${stderr}`).trim();
  if (!isCutInRecord(entry.output ?? '', printed)) return;
  const path = outputPath(dirname(run.path), record.id, entry.number);
  try {
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, run.redact.text(printed, 'all'), 0o600);
    keepNewest(join(dirname(run.path), OUTPUT_FOLDER), MAX_KEPT);
  } catch {
    // The command's outcome must still count.
    return;
  }
  run.record = { ...record, steps: record.steps.map((one) => (one === entry ? { ...one, isCut: true } : one)) };
}

export function readWholeOutput(root: string, runId: string, entryNumber: number): string | undefined {
  const paths = runsFolders(root).map((folder) => outputPath(folder, runId, entryNumber));
  const path = paths.find(existsSync);
  return path && readFileSync(path, 'utf8');
}

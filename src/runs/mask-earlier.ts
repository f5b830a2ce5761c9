// A run may record a value before anything shows that it is a secret. It is masked there as soon as that is known.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Mask } from '../mcp/result.ts';
import { resolveInside } from '../project/paths.ts';
import { replaceFile } from '../project/replace-file.ts';
import { mapTexts } from '../secrets/json.ts';
import { LOGS_FOLDER } from './command-log.ts';
import { idForPath } from './run-paths.ts';
import type { OpenRun } from './store.ts';
import { OUTPUT_FOLDER } from './whole-output.ts';

/** The fields of a run's file that quote the user, the agent or a program. All others are the run's own structure. */
const QUOTING_FIELDS = new Set<unknown>([
  'after',
  'error',
  'inputs',
  'instruction',
  'output',
  'parameters',
  'reason',
  'result',
]);

/** Masks each text that is inside one of the `QUOTING_FIELDS`, at any depth. The keys of objects stay as they are. */
function withQuotesMasked<Value>(value: Value, mask: Mask): Value {
  return mapTexts(value, (text, { path, field }) => {
    const isKey = field === undefined;
    return !isKey && path.some((part) => QUOTING_FIELDS.has(part)) ? mask(text) : text;
  });
}

/** Masks the files in a folder: all of them, or those whose names begin with `prefix`. */
function maskFiles(root: string, folder: string, mask: Mask, { prefix = '' }: { prefix?: string } = {}): void {
  try {
    const path = resolveInside(root, folder);
    for (const name of readdirSync(path).filter((one) => one.startsWith(prefix))) {
      const text = readFileSync(join(path, name), 'utf8');
      const masked = mask(text);
      if (masked !== text) replaceFile(join(path, name), masked, 0o600);
    }
  } catch {
    // Most runs have no such folder, and a sandbox that forbids it must not fail the report.
  }
}

/** Masks the run's history, the whole output of its commands and the logs of those that failed. */
export function maskEarlierRecords(run: OpenRun, mask: Mask): void {
  run.record = withQuotesMasked(run.record, mask);
  run.progress = { ...run.progress, queues: withQuotesMasked(run.progress.queues, mask) };
  const id = idForPath(run.record.id);
  maskFiles(dirname(run.path), `${OUTPUT_FOLDER}/${id}`, mask);
  maskFiles(run.folder, LOGS_FOLDER, mask, { prefix: `${id}-` });
}

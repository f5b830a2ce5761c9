import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { statsOf } from '../project/paths.ts';

/** Deletes all but the `count` most recently changed entries of a folder. */
export function keepNewest(folder: string, count: number): void {
  const entries = readdirSync(folder)
    .map((name) => ({ path: join(folder, name), changedAt: statsOf(join(folder, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.changedAt - a.changedAt);
  for (const { path } of entries.slice(count)) rmSync(path, { recursive: true, force: true });
}

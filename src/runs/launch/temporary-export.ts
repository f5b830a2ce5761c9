// The editor and headless runs give Claude Code the workflow as a plugin for one session, so no committed file changes.
import { readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ExportFile, jsonFile } from '../../export/markdown/print.ts';
import { PLUGIN_FILES } from '../../export/targets.ts';
import { writeExportFile } from '../../project/exports/write.ts';
import { resolveInside, statsOf } from '../../project/paths.ts';
import { RUNS_FOLDER } from '../run-paths.ts';
import { prepareRunsFolder } from '../store.ts';

export const TEMPORARY_PLUGIN = 'runsheet';

const WEEK_MS = 7 * 86_400_000;

export interface TemporaryExport {
  plugin: string;
  skill: string;
  remove(): void;
}

const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** A Runsheet that was killed has left its export behind. */
function removeOldExports(folder: string): void {
  for (const name of readdirSync(folder)) {
    const changedAt = statsOf(join(folder, name))?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > WEEK_MS) removeFolder(join(folder, name));
  }
}

/** It goes inside the project, where git ignores it and the agent reads its files with no prompt. */
export async function writeTemporaryExport(
  root: string,
  session: string,
  files: ExportFile[],
): Promise<TemporaryExport> {
  prepareRunsFolder(resolveInside(root, RUNS_FOLDER));
  const folder = `${RUNS_FOLDER}/launches/${session}`;
  const manifest = jsonFile(PLUGIN_FILES.manifest, { name: TEMPORARY_PLUGIN });
  for (const file of [...files, manifest]) await writeExportFile(root, { ...file, path: `${folder}/${file.path}` });

  const plugin = resolveInside(root, folder);
  removeOldExports(dirname(plugin));
  const entryFile = files[0]?.path ?? '';
  return { plugin, skill: join(plugin, dirname(entryFile)), remove: () => removeFolder(plugin) };
}

// The editor and headless runs give the agent the workflow as a plugin for one session, so no committed file changes.
import { randomUUID } from 'node:crypto';
import { readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type ExportFile, jsonFile } from '../../export/markdown/print.ts';
import { PLUGIN_FILES } from '../../export/targets.ts';
import { writeExportFile } from '../../project/exports/write.ts';
import { resolveInside, statsOf } from '../../project/paths.ts';
import { RUNS_FOLDER } from '../run-paths.ts';
import { prepareRunsFolder } from '../runs-folder.ts';

export const TEMPORARY_PLUGIN = 'runsheet';

const WEEK_MS = 7 * 86_400_000;

/** The export that a run follows. */
export interface RunExport {
  /** The name by which the agent knows it. */
  name: string;
  /** Its main file, from the project's root. */
  entryFile: string;
  /** The folder of the plugin that holds a temporary export. */
  plugin?: string;
  remove?(): void;
}

const removeFolder = (folder: string): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });

/** Removes the exports that are over a week old. A Runsheet that is killed leaves its export behind. */
function removeOldExports(folder: string): void {
  for (const name of readdirSync(folder)) {
    const stats = statsOf(join(folder, name));
    if (stats && Date.now() - stats.mtimeMs > WEEK_MS) removeFolder(join(folder, name));
  }
}

/** Writes the files as a plugin in the project's runs folder, which git ignores and the agent reads with no prompt. */
export async function writeTemporaryExport(root: string, files: ExportFile[]): Promise<RunExport> {
  prepareRunsFolder(resolveInside(root, RUNS_FOLDER));
  const folder = `${RUNS_FOLDER}/launches/${randomUUID()}`;
  const manifest = jsonFile(PLUGIN_FILES.manifest, { name: TEMPORARY_PLUGIN });
  for (const file of [...files, manifest]) await writeExportFile(root, { ...file, path: `${folder}/${file.path}` });

  const plugin = resolveInside(root, folder);
  removeOldExports(dirname(plugin));
  // An export's first file is its main one, `skills/NAME/SKILL.md`.
  const entryFile = `${folder}/${files[0]?.path}`;
  const skillName = basename(dirname(entryFile));
  const name = `${TEMPORARY_PLUGIN}:${skillName}`;
  return { name, entryFile, plugin, remove: () => removeFolder(plugin) };
}

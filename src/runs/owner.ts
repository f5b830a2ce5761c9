// Finds the workflow file that a run belongs to. The export records say so; many files share an id and a name.
import { basename, dirname, join, resolve } from 'node:path';
import { exportNameOf } from '../export/file-names.ts';
import { slugOf } from '../export/slug.ts';
import { type ExportTarget, PLUGIN_FILES, TRACKED_FOLDER } from '../export/targets.ts';
import { userFolder } from '../project/claude-code/settings.ts';
import { ExportFolders } from '../project/exports/folders.ts';
import { readIfPresent, readRecords } from '../project/exports/records.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { UserError } from '../workflow/errors.ts';
import { recordOf } from '../workflow/values.ts';
import { planInSkill } from './run-paths.ts';

export interface TrackedExport {
  target: ExportTarget;
  /** The workflow's present file, from the project's root. */
  file: string;
  /** The folder that it was exported under. */
  out: string;
  /** The absolute path of its plan. */
  plan: string;
  pluginName?: string;
}

function isPlanNamed(path: string, name: string): boolean {
  if (path === `${TRACKED_FOLDER}/${name}.json`) return true;
  const skill = dirname(path);
  return join(path) === planInSkill(skill) && slugOf(basename(skill)) === name;
}

function isExportedAs(path: string, name: string): boolean {
  try {
    return slugOf(exportNameOf(loadWorkflowFile(path).workflow)) === name;
  } catch (error) {
    // A run does not need the workflow's file, so one that cannot be read must not stop it.
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** The project's exports that run under that name, wherever they were written. */
export function trackedExportsNamed(root: string, name: string): TrackedExport[] {
  const folders = new ExportFolders(root);
  const found: TrackedExport[] = [];
  for (const out of folders.all()) {
    for (const [path, record] of readRecords(out)) {
      const plan = Object.keys(record.files).find((file) => isPlanNamed(file, name));
      // In the user's folder, only a `claude-user` record names its workflow in full.
      if (!plan || (out === userFolder() && record.target !== 'claude-user')) continue;
      const place = { out, target: record.target, plan: resolve(out, plan) };
      const records = folders.recordsIn(out);
      if (record.members) {
        // No two workflows of one plugin have the same name.
        const file = records.membersOf(path).find((member) => isExportedAs(resolve(root, member), name));
        if (file) found.push({ ...place, file, pluginName: record.workflow.name });
      } else {
        const file = records.sourceOf(path);
        if (file) found.push({ ...place, file });
      }
    }
  }
  return found;
}

function soleFileOf(exports: TrackedExport[]): string | undefined {
  const [file, ...others] = new Set(exports.map((one) => one.file));
  return others.length === 0 ? file : undefined;
}

/** The name of the plugin that holds the skill, if one does. */
function pluginNameOf(skill: string): unknown {
  try {
    return recordOf(JSON.parse(readIfPresent(resolve(skill, '../..'), PLUGIN_FILES.manifest) ?? '')).name;
  } catch {
    return undefined;
  }
}

/** The workflow from which a plugin's skill or a user's skill was exported, if this project has it. */
export function workflowFileOfSkill(root: string, skill: string, name: string): string | undefined {
  const exports = trackedExportsNamed(root, name);
  const inPlace = exports.find(({ plan }) => plan === resolve(planInSkill(skill)));
  if (inPlace) return inPlace.file;
  // Claude Code runs a copy of an installed plugin.
  const pluginName = pluginNameOf(skill);
  return pluginName ? soleFileOf(exports.filter((one) => one.pluginName === pluginName)) : undefined;
}

/** Version 0.1.0 stored no file with a run. It goes to the workflow whose export has its name, if there is only one. */
export function workflowFileOfOldRun(root: string, workflowName: string): string | undefined {
  const exports = trackedExportsNamed(root, slugOf(workflowName));
  const inProject = exports.filter(({ out, pluginName }) => out === root && !pluginName);
  return soleFileOf(inProject.length > 0 ? inProject : exports);
}

// Finds a project's tracked exports by the name under which they run.
import { basename, dirname, resolve } from 'node:path';
import { exportNameOf } from '../../export/file-names.ts';
import { slugOf } from '../../export/slug.ts';
import { type ExportTarget, SKILL_PLAN_FILE, TRACKED_FOLDER } from '../../export/targets.ts';
import { UserError } from '../../workflow/errors.ts';
import { userFolder } from '../claude-code/settings.ts';
import { loadWorkflowFile } from '../read.ts';
import { ExportFolders } from './folders.ts';
import { readRecords } from './records.ts';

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
  const skillName = basename(dirname(path));
  return basename(path) === SKILL_PLAN_FILE && slugOf(skillName) === name;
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

/** The exports in the folder `out` that run under that name. */
function exportsIn(root: string, folders: ExportFolders, out: string, name: string): TrackedExport[] {
  const found: TrackedExport[] = [];
  for (const [recordPath, { files, target, members, workflow }] of readRecords(out)) {
    // All projects share the user's folder. Only a `claude-user` record has the absolute path of its workflow, so any
    // other record there could belong to another project.
    if (out === userFolder() && target !== 'claude-user') continue;
    const plan = Object.keys(files).find((path) => isPlanNamed(path, name));
    if (!plan) continue;

    const records = folders.recordsIn(out);
    const place = { out, target, plan: resolve(out, plan) };
    if (members) {
      // The record is a plugin's. No two of its workflows have the same name, so the first match is the only one.
      const file = records.membersOf(recordPath).find((member) => isExportedAs(resolve(root, member), name));
      if (file) found.push({ ...place, file, pluginName: workflow.name });
      continue;
    }
    const file = records.sourceOf(recordPath);
    if (file) found.push({ ...place, file });
  }
  return found;
}

/** The project's exports that run under that name, wherever they were written. */
export function trackedExportsNamed(root: string, name: string): TrackedExport[] {
  const folders = new ExportFolders(root);
  return folders.all().flatMap((out) => exportsIn(root, folders, out, name));
}

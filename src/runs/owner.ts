// Finds the workflow file that a run belongs to. Only the export records can tell, since many files share an id and a name.
import { resolve } from 'node:path';
import { slugOf } from '../export/slug.ts';
import { PLUGIN_FILES } from '../export/targets.ts';
import { readIfPresent } from '../project/exports/records.ts';
import { type TrackedExport, trackedExportsNamed } from '../project/exports/tracked.ts';
import { recordOf } from '../workflow/values.ts';
import { planInSkill } from './agents/plan-paths.ts';

/** Returns undefined unless all the exports come from the same workflow. */
function soleFileOf(exports: TrackedExport[]): string | undefined {
  const [file, ...others] = new Set(exports.map((one) => one.file));
  return others.length === 0 ? file : undefined;
}

/** The name of the plugin that holds the skill. Returns undefined if there is no manifest, or it cannot be read. */
function pluginNameOf(skillFolder: string): unknown {
  // A plugin's skill is in PLUGIN/skills/NAME.
  const pluginFolder = resolve(skillFolder, '../..');
  try {
    const manifest = readIfPresent(pluginFolder, PLUGIN_FILES.manifest);
    return manifest === undefined ? undefined : recordOf(JSON.parse(manifest)).name;
  } catch {
    return undefined;
  }
}

/** The workflow from which a plugin's skill or a user's skill was exported, if this project has it. */
export function workflowFileOfSkill(root: string, skillFolder: string, name: string): string | undefined {
  const exports = trackedExportsNamed(root, name);
  const inPlace = exports.find(({ plan }) => plan === resolve(planInSkill(skillFolder)));
  if (inPlace) return inPlace.file;
  // An agent runs its own copy of an installed plugin, so the paths differ. The export is found by the plugin's name.
  const pluginName = pluginNameOf(skillFolder);
  return pluginName ? soleFileOf(exports.filter((one) => one.pluginName === pluginName)) : undefined;
}

/**
 * Finds the workflow file of a run from version 0.1.0, which stored none. That is the one workflow that was exported
 * under the run's name. Exports in the project itself are preferred to plugins and other folders.
 */
export function workflowFileOfOldRun(root: string, workflowName: string): string | undefined {
  const exports = trackedExportsNamed(root, slugOf(workflowName));
  const inProject = exports.filter(({ out, pluginName }) => out === root && !pluginName);
  return soleFileOf(inProject.length > 0 ? inProject : exports);
}

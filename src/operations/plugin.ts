import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ExportFile } from '../export/index.ts';
import { pluginOf } from '../export/plugin.ts';
import { PLUGIN_FILES } from '../export/targets.ts';
import { readExported, readRecords } from '../project/exports/records.ts';
import type { ExportToWrite } from '../project/exports/write.ts';
import { projectPath, resolveInside } from '../project/paths.ts';
import { loadWorkflowFile } from '../project/read.ts';
import { currentFileOf } from '../project/workflows/moves.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { hasErrors } from '../workflow/problem.ts';
import { recordOf } from '../workflow/values.ts';
import type { CompiledExport } from './export.ts';

/** Keeps a manifest that already names the plugin, because its author may have added a version, an owner or other plugins. */
function keepExistingManifest(out: string, name: string, file: ExportFile): ExportFile {
  if (file.path !== PLUGIN_FILES.manifest && file.path !== PLUGIN_FILES.marketplace) return file;
  const text = readExported(out, file.path) ?? '';
  try {
    const manifest = JSON.parse(text);
    const entries = file.path === PLUGIN_FILES.manifest ? [manifest] : manifest.plugins;
    return entries.some((entry: unknown) => recordOf(entry).name === name) ? { ...file, text } : file;
  } catch {
    // The manifest on disk is missing or damaged, so the new one is used.
    return file;
  }
}

/** Joins the members into one export. */
export function joinPlugin(root: string, name: string, out: string, members: CompiledExport[]): ExportToWrite {
  const expandedMembers = members.map(({ expanded, files }) => ({ workflow: expanded, files }));
  const validation = members.flatMap((member) => member.validation);
  const pluginFiles = hasErrors(validation) ? [] : pluginOf(name, expandedMembers);
  return {
    name,
    target: 'claude-plugin',
    out,
    workflow: { name },
    ownerOf: (path) => members.find(({ files }) => files.some((file) => file.path === path))?.workflow,
    // A plugin has no workflow file of its own. A folder holds only one plugin, so a fixed value identifies it.
    file: '.',
    members: members.map(({ file }) => projectPath(root, file)).sort(),
    files: pluginFiles.map((file) => keepExistingManifest(out, name, file)),
    problems: members.flatMap(({ problems }) => problems),
    validation,
  };
}

/** The files of the workflows that the plugin in `out` holds, after any renames. Those in the trash are left out. */
function memberFiles(root: string, out: string): Set<string> {
  const files = new Set<string>();
  for (const [path, { members = [] }] of readRecords(out)) {
    // The record names each workflow's file as it was at the export, so renames are followed from that time.
    const writtenAt = statSync(resolve(out, path)).mtimeMs;
    for (const member of members) {
      const file = currentFileOf(root, member, writtenAt);
      if (file !== undefined) files.add(file);
    }
  }
  return files;
}

/** The workflows that the plugin in `out` holds, other than the one in `file`. */
export function otherMembers(root: string, out: string, file: string): { workflow: Workflow; file: string }[] {
  const others = [...memberFiles(root, out)].filter((member) => member !== projectPath(root, file));
  const missing = others.find((member) => !existsSync(resolve(root, member)));
  if (missing) {
    throw new UserError(
      'failed',
      `The plugin also holds ${missing}, which was renamed or deleted elsewhere. To say which workflows it holds now, run runsheet export FILE... --target claude-plugin --out ${projectPath(root, out)}.`,
    );
  }
  return others.map((member) => ({
    workflow: loadWorkflowFile(resolveInside(root, member), member).workflow,
    file: member,
  }));
}

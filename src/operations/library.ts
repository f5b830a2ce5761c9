import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { type ExportTarget, entryPath, TARGETS } from '../export/targets.ts';
import { shownPath } from '../project/claude-code/plugins.ts';
import { foldersUpToRepository, userFolder } from '../project/claude-code/settings.ts';
import { recordPath } from '../project/exports/records.ts';
import type { Workflow } from '../workflow/document.ts';
import { type Library, libraryProblems, usesLibrary } from '../workflow/library.ts';
import { finding, type Problem } from '../workflow/problem.ts';

/** Returns a function that checks a workflow against the installed skills and agents. They are read once, on first need. */
export function libraryChecker(root: string): (workflow: Workflow) => Promise<Problem[]> {
  let library: Library | undefined;
  return async (workflow) => {
    if (!usesLibrary(workflow)) return [];
    library ??= (await import('../project/library.ts')).readLibrary(root);
    return libraryProblems(workflow, library);
  };
}

/**
 * Warns if another file would run in place of this export. Among files for the same `/name`, Claude Code prefers a
 * skill to a command, and the user's to the project's.
 */
export function hiddenExportProblems(root: string, name: string, target: ExportTarget): Problem[] {
  const { readsClaudeConfig, runsInOtherProjects } = TARGETS[target];
  const isInProjectsClaudeFolder = readsClaudeConfig && !runsInOtherProjects;
  if (!isInProjectsClaudeFolder) return [];
  const folders = [userFolder(), ...foldersUpToRepository(root).map((folder) => join(folder, '.claude'))];
  const strongestFirst = [
    ...folders.map((folder) => join(folder, 'skills', name, 'SKILL.md')),
    ...folders.map((folder) => join(folder, 'commands', `${name}.md`)),
  ];
  const ownRank = strongestFirst.indexOf(join(root, entryPath(TARGETS[target], name)));
  const winner = strongestFirst.slice(0, ownRank).find(existsSync);
  if (!winner) return [];
  const isInProject = !winner.startsWith(join(userFolder(), sep));
  const path = shownPath(root, winner, isInProject);
  // An export record shows that the winner is an earlier export as a skill. Its remedy includes deleting that record.
  const isOwnSkillExport =
    path === entryPath(TARGETS['claude-skill'], name) && existsSync(join(root, recordPath(name, 'claude-skill')));
  return [finding(isOwnSkillExport ? 'EXPORT_HIDDEN.own' : 'EXPORT_HIDDEN', { name, path })];
}

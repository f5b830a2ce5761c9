import type { Workflow } from '../workflow/document.ts';
import { staysInside } from '../workflow/values.ts';
import { slugOf } from './slug.ts';

/** The command that starts a workflow. No two of a project may share one. */
export const commandName = (workflowName: string): string => slugOf(workflowName);

const SKILL_PATH = /^[^/\\\p{Cc}]+\/skill\.md$/iu;
const COMMAND_PATH = /^[^\\\p{Cc}]+\.md$/u;

/**
 * The file of an opened skill or command, from its target's folder. Undefined once the workflow is renamed. An export
 * writes to this path, and a workflow file can hold any text there, so one that is unsafe or malformed is ignored too.
 */
export function openedPathOf({ name, opened }: Pick<Workflow, 'name' | 'opened'>): string | undefined {
  if (!opened?.path || opened.name !== name || !staysInside(opened.path)) return undefined;
  const shape = opened.target === 'claude-command' ? COMMAND_PATH : SKILL_PATH;
  return shape.test(opened.path) ? opened.path : undefined;
}

/** The name by which the export is run, as `/name`. An opened skill or command keeps the one that its path gave it. */
export function exportNameOf(workflow: Pick<Workflow, 'name' | 'opened'>): string {
  const path = openedPathOf(workflow);
  if (!path) return commandName(workflow.name);
  // The command `git/commit.md` is named `git:commit`.
  if (workflow.opened?.target === 'claude-command') return path.replace(/\.md$/, '').replaceAll('/', ':');
  // A skill is named after its folder.
  return path.slice(0, path.indexOf('/'));
}

/** All of a project's agents share one folder, so each is named after its workflow too. */
export const agentPrefix = (workflowName: string): string => `${slugOf(workflowName, 'workflow', 30)}-`;

export const fileName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);

/** The path of `name` in the folder of the file at `path`. */
export const pathBeside = (path: string, name: string): string => path.slice(0, path.lastIndexOf('/') + 1) + name;

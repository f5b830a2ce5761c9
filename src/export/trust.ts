// Trust decides whether an export is given out. It never changes the text.
import type { Workflow } from '../workflow/document.ts';
import { splitAsClaudeCode } from '../workflow/frontmatter.ts';
import { isVerbatim } from '../workflow/opened.ts';
import { bangCommandsIn, bangCommandsOf } from '../workflow/opened-text.ts';
import { type Finding, finding } from '../workflow/problem.ts';
import { excerpt } from '../workflow/values.ts';
import { shellWord } from './markdown/escape.ts';
import { hasShellHooks } from './settings.ts';
import type { Target } from './targets.ts';

/** Whether the export holds something that the agent's program would run unasked. */
export function needsTrust(workflow: Workflow, target: Target): boolean {
  // An opened skill keeps its own hooks and commands in every target that has frontmatter.
  const keepsOpenedSkill = isVerbatim(workflow) && target.frontmatter !== undefined;
  if (!target.takesSettings && !keepsOpenedSkill) return false;
  return hasShellHooks(workflow) || bangCommandsOf(workflow).length > 0;
}

export const missingTrust = (file = 'FILE'): Finding =>
  finding('EXPORT_HOOKS_UNTRUSTED.shell', { file: shellWord(file) });

/**
 * Finds the `!` commands in the entry file that no single text contains, as when one step leaves a backtick open and
 * the next closes it. They are errors, because the user was never asked to trust them.
 */
export function accidentalCommands(workflow: Workflow, target: Target, entryText: string): Finding[] {
  // Only an opened skill has unescaped commands, and only a target with frontmatter keeps them.
  if (!workflow.opened || !target.frontmatter) return [];
  const shownToUser = new Set(bangCommandsOf(workflow).map(({ command }) => command));
  return bangCommandsIn(splitAsClaudeCode(entryText).body)
    .filter((command) => !shownToUser.has(command))
    .map((command) => finding('EXPORT_COMMAND_UNCLOSED', { command: excerpt(command, 60) }));
}

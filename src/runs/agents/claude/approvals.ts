// Claude Code forgets a skill's `allowed-tools` after the first turn, so our hook approves those calls.
import { relative } from 'node:path';
import { commandFits, commandIn, readRule } from '../../../workflow/tool-patterns.ts';
import { isSimpleCommand } from '../../recognise.ts';
import type { ToolEvent } from '../agent.ts';
import { fieldOf } from '../reading.ts';

/** Approving one of these would answer in the user's place. */
const ASKS_USER = ['AskUserQuestion', 'ExitPlanMode'];

/**
 * Whether the export's `allowed-tools` cover the call. Returns false when in doubt, so that Claude Code asks as usual.
 */
export function isPreApproved({ call, shell, folder = '.' }: ToolEvent, rules: string[]): boolean {
  const { tool, input } = call;
  const line = commandIn(input);
  const path = fieldOf(input, 'file_path') ?? fieldOf(input, 'notebook_path');
  // Claude Code always asks before an edit of its own, git's or a shell's settings, so paths with a dot are never
  // approved.
  const isProtected = tool !== 'Read' && typeof path === 'string' && /(?:^|[\\/])\./.test(relative(folder, path));
  const isGuarded = line.includes('runsheet') && /\b(?:trust|call)\b/.test(line);
  if (isProtected || isGuarded || ASKS_USER.includes(tool) || shell?.leavesSandbox) return false;
  return rules.some((written) => {
    const rule = readRule(written);
    if (!rule) return false;
    const coversTool = rule.tool.startsWith('mcp__') ? commandFits(rule.tool, tool) : rule.tool === tool;
    if (!coversTool) return false;
    if (rule.command === undefined || rule.command === '*') return true;
    return shell !== undefined && isSimpleCommand(shell) && commandFits(rule.command, line);
  });
}

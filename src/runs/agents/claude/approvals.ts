// Claude Code forgets a skill's `allowed-tools` after the first turn, so our hook approves those calls.
import { relative } from 'node:path';
import { commandFits, commandIn, parsePermissionRule } from '../../../workflow/tool-patterns.ts';
import { isSimpleCommand } from '../../recognise.ts';
import type { ToolEvent } from '../agent.ts';
import { fieldOf } from '../reading.ts';

/** Approving one of these would answer in the user's place. */
const ASKS_USER = ['AskUserQuestion', 'ExitPlanMode'];

/** Claude Code always asks before an edit of its own, git's or a shell's settings, so no hidden path is approved. */
function changesHiddenPath({ call, folder = '.' }: ToolEvent): boolean {
  const path = fieldOf(call.input, 'file_path') ?? fieldOf(call.input, 'notebook_path');
  if (call.tool === 'Read' || typeof path !== 'string') return false;
  return /(?:^|[\\/])\./.test(relative(folder, path));
}

/** Whether only the user may allow the call, whatever the rules say. */
function needsUser(event: ToolEvent): boolean {
  const { call, shell } = event;
  if (ASKS_USER.includes(call.tool) || shell?.leavesSandbox || changesHiddenPath(event)) return true;
  // `runsheet trust` and `runsheet call` grant trust and call servers, which is the user's decision.
  const line = commandIn(call.input);
  return line.includes('runsheet') && /\b(?:trust|call)\b/.test(line);
}

/** `written` is one entry of `allowed-tools`, such as `Read` or `Bash(git diff:*)`. */
function ruleCovers(written: string, { call, shell }: ToolEvent): boolean {
  const rule = parsePermissionRule(written);
  if (!rule) return false;
  // A rule for MCP tools may have the same wildcards as one for commands, as in `mcp__github__*`.
  const coversTool = rule.tool.startsWith('mcp__') ? commandFits(rule.tool, call.tool) : rule.tool === call.tool;
  if (!coversTool) return false;
  if (rule.command === undefined || rule.command === '*') return true;
  // The rule names a command. A line such as `git diff && rm x` would fit `git diff:*`, so only a simple one counts.
  return shell !== undefined && isSimpleCommand(shell) && commandFits(rule.command, commandIn(call.input));
}

/**
 * Whether the export's `allowed-tools` cover the call. Returns false when in doubt, so that Claude Code asks as usual.
 */
export function isPreApproved(event: ToolEvent, rules: string[]): boolean {
  return !needsUser(event) && rules.some((rule) => ruleCovers(rule, event));
}

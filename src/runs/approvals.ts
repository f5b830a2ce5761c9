// Decides which tool calls a Claude hook approves. An idle `runsheet hook` loads this file, so keep its imports small.
import { relative } from 'node:path';
import { commandFits, commandIn, readRule, SHELLS } from '../workflow/tool-patterns.ts';
import type { ClaudeEvent } from './claude-event.ts';
import type { RunKey } from './run-paths.ts';

/** One command and its arguments, with no operator, substitution or redirection. PowerShell takes curly quotes as quotes. */
const SIMPLE_COMMAND = new Map([
  ['Bash', /^(?:[\p{L}\p{M}\p{N}_.,:=@/+ -]|'[^']*'|\\'|"[^"$`\\!]*")+$/u],
  ['PowerShell', /^(?:[\p{L}\p{M}\p{N}_.,:=/+ -]|'[^'‘’‚‛]*'|"[^"$`“”„]*")+$/u],
]);

/** Approving one of these would answer in the user's place. */
const ASKS_USER = ['AskUserQuestion', 'ExitPlanMode'];

const isSimpleCommand = ({ tool_name = '', tool_input }: ClaudeEvent): boolean =>
  SIMPLE_COMMAND.get(tool_name)?.test(commandIn(tool_input)) ?? false;

export const leavesSandbox = ({ tool_input }: ClaudeEvent): boolean => Boolean(tool_input?.dangerouslyDisableSandbox);

/** Whether a shell command contains a report for this session. With `name`, only a report for that export counts. */
export function containsReport({ tool_name = '', tool_input, session_id }: ClaudeEvent, name = ''): boolean {
  const command = commandIn(tool_input);
  return SHELLS.includes(tool_name) && command.includes('runsheet') && command.includes(`${name}.${session_id}`);
}

/** Whether a shell command is one report for this run and nothing else. */
export const isReport = (event: ClaudeEvent, { name, session }: RunKey): boolean =>
  commandIn(event.tool_input).startsWith(`runsheet step ${name}.${session} `) && isSimpleCommand(event);

/**
 * Whether the export's `allowed-tools` cover the call. Returns false when in doubt, so that Claude Code asks as usual.
 */
export function isPreApproved(event: ClaudeEvent, rules: string[]): boolean {
  const { tool_name: name = '', tool_input: input, cwd = '.' } = event;
  const line = commandIn(input);
  const path = input?.file_path ?? input?.notebook_path;
  // Claude Code always asks before an edit of its own, git's or a shell's settings, so paths with a dot are never
  // approved.
  const isProtected = name !== 'Read' && typeof path === 'string' && /(?:^|[\\/])\./.test(relative(cwd, path));
  const isGuarded = line.includes('runsheet') && /\b(?:trust|call)\b/.test(line);
  if (isProtected || isGuarded || ASKS_USER.includes(name) || leavesSandbox(event)) return false;
  if (event.permission_mode === 'plan') return false;
  return rules.some((written) => {
    const rule = readRule(written);
    if (!rule) return false;
    const coversTool = rule.tool.startsWith('mcp__') ? commandFits(rule.tool, name) : rule.tool === name;
    if (!coversTool) return false;
    if (rule.command === undefined || rule.command === '*') return true;
    return isSimpleCommand(event) && commandFits(rule.command, line);
  });
}

// Which tool calls a Claude hook approves. An idle `runsheet hook` loads this, so it imports next to no code.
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

/** A shell line that has a report of this session in it, of the export `name` or of any. */
export function containsReport({ tool_name = '', tool_input, session_id }: ClaudeEvent, name = ''): boolean {
  const command = commandIn(tool_input);
  return SHELLS.includes(tool_name) && command.includes('runsheet') && command.includes(`${name}.${session_id}`);
}

/** A shell line that is one report of this run and nothing else. */
export const isReport = (event: ClaudeEvent, { name, session }: RunKey): boolean =>
  commandIn(event.tool_input).startsWith(`runsheet step ${name}.${session} `) && isSimpleCommand(event);

/** Whether the export's `allowed-tools` cover the call. In doubt they do not, and Claude Code asks as usual. */
export function isPreApproved(event: ClaudeEvent, rules: string[]): boolean {
  const { tool_name: name = '', tool_input: input, cwd = '.' } = event;
  const line = commandIn(input);
  const path = input?.file_path ?? input?.notebook_path;
  // Claude Code asks before an edit of its own settings, of git's or of a shell's, whatever the rules say.
  const isProtected = name !== 'Read' && typeof path === 'string' && /(?:^|[\\/])\./.test(relative(cwd, path));
  const isGuarded = line.includes('runsheet') && /\b(?:trust|call)\b/.test(line);
  if (isProtected || isGuarded || ASKS_USER.includes(name) || leavesSandbox(event)) return false;
  if (event.permission_mode === 'plan') return false;
  return rules.some((written) => {
    const rule = readRule(written);
    if (!rule || !(rule.tool.startsWith('mcp__') ? commandFits(rule.tool, name) : rule.tool === name)) return false;
    return (
      rule.command === undefined || rule.command === '*' || (isSimpleCommand(event) && commandFits(rule.command, line))
    );
  });
}

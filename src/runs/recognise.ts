// Finds the reports and the start of a workflow among an agent's events. An idle `runsheet hook` loads this file, so
// keep its imports small.
import { slugOf } from '../export/slug.ts';
import type { AgentEvent, ShellCall } from './agents/agent.ts';
import type { RunKey } from './run-paths.ts';

/** One command and its arguments, with no operator, substitution or redirection. PowerShell takes curly quotes as quotes. */
const SIMPLE_COMMAND = {
  sh: /^(?:[\p{L}\p{M}\p{N}_.,:=@/+ -]|'[^']*'|\\'|"[^"$`\\!]*")+$/u,
  powershell: /^(?:[\p{L}\p{M}\p{N}_.,:=/+ -]|'[^'‘’‚‛]*'|"[^"$`“”„]*")+$/u,
};

export const isSimpleCommand = ({ line, language }: ShellCall): boolean => SIMPLE_COMMAND[language].test(line);

export const shellCallIn = (event: AgentEvent): ShellCall | undefined => ('shell' in event ? event.shell : undefined);

/** A report at the start of a command line, with its name and any session id. One further on may be quoted text. */
const LEADING_REPORT =
  /^\s*(?:cd [^;&|\n]+(?:&&|;)\s*)?(?:npx |[^\s'"]*\/)?runsheet step ([a-z0-9-]{1,64})(?:\.(\S*))?(?= )/;

/** The export that a shell command reports to, if it is a report for this session. */
export function reportedName(event: AgentEvent): string | undefined {
  const [, name, session] = LEADING_REPORT.exec(shellCallIn(event)?.line ?? '') ?? [];
  return !session || session === event.session ? name : undefined;
}

/** Adds the session's id to a report that has none. Any other command line is returned as it is. */
export function withSessionId(line: string, session: string): string {
  const [upToRunName, , typedSession] = LEADING_REPORT.exec(line) ?? [];
  if (upToRunName === undefined || typedSession !== undefined) return line;
  return `${upToRunName}.${session}${line.slice(upToRunName.length)}`;
}

/** Whether a shell command contains a report for this session to the export `name`. */
export function containsReport(event: AgentEvent, name: string): boolean {
  const line = shellCallIn(event)?.line ?? '';
  if (!line.includes('runsheet')) return false;
  const namesRunWithSession = line.includes(`${name}.${event.session}`);
  const namesRunWithoutSession = line.includes(`runsheet step ${name} `);
  // `reportedName` also finds `NAME.`, which an agent leaves if it does not fill in the session's id.
  return namesRunWithSession || namesRunWithoutSession || reportedName(event) === name;
}

/** Whether a shell command contains a report for this session, to any export. */
export function containsAnyReport(event: AgentEvent): boolean {
  const line = shellCallIn(event)?.line ?? '';
  if (!line.includes('runsheet')) return false;
  return line.includes(`.${event.session}`) || reportedName(event) !== undefined;
}

/** Whether a shell command is one report for this run and nothing else. */
export function isReport(event: AgentEvent, { name }: RunKey): boolean {
  const shell = shellCallIn(event);
  return shell?.line.startsWith('runsheet step ') === true && reportedName(event) === name && isSimpleCommand(shell);
}

/** Whether the event invokes the workflow, by a prompt or through the agent's tool for skills. */
export function invokesWorkflow(event: AgentEvent, { name }: RunKey): boolean {
  const skill = 'skill' in event ? event.skill : undefined;
  if (skill === undefined) return false;
  // In `a:b`, the prefix is a plugin or a command's folder. A run's name includes the folder, but not the plugin.
  const withoutPrefix = skill.replace(/^[\w-]+:/, '');
  return [skill, withoutPrefix].some((spelling) => slugOf(spelling) === name);
}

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

/** Whether a shell command contains a report for this session. With `name`, only a report for that export counts. */
export function containsReport(event: AgentEvent, name = ''): boolean {
  const line = shellCallIn(event)?.line ?? '';
  return line.includes('runsheet') && line.includes(`${name}.${event.session}`);
}

/** Whether a shell command is one report for this run and nothing else. */
export function isReport(event: AgentEvent, { name, session }: RunKey): boolean {
  const shell = shellCallIn(event);
  return shell?.line.startsWith(`runsheet step ${name}.${session} `) === true && isSimpleCommand(shell);
}

/** Whether the event invokes the workflow, by a prompt or through the agent's tool for skills. */
export function invokesWorkflow(event: AgentEvent, { name }: RunKey): boolean {
  const skill = 'skill' in event ? event.skill : undefined;
  if (skill === undefined) return false;
  // A colon follows a plugin's name, or the folder of an opened command. Only the folder is part of the run's name.
  return [skill, skill.replace(/^[\w-]+:/, '')].some((spelling) => slugOf(spelling) === name);
}

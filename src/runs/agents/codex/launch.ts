// Starts Codex, and reads the events of `codex exec --json`.
import { type JsonObject, recordOf } from '../../../workflow/values.ts';
import type { AgentProgram, StreamEvent } from '../../launch/launcher.ts';

/** A login shell may set a PATH of its own, which would not have this `runsheet`. */
const KEEP_PATH = ['--config', 'allow_login_shell=false'];

/** Codex shows a command as `bash -c 'COMMAND'`. This returns only the command. */
const withoutShell = (line: string): string => /^\S*sh -l?c (['"])(.*)\1$/s.exec(line)?.[2] ?? line;

function callEvents(item: JsonObject): StreamEvent[] {
  const callId = String(item.id);
  if (item.type === 'command_execution') {
    return [{ type: 'call', callId, tool: 'shell', input: { command: withoutShell(String(item.command)) } }];
  }
  if (item.type === 'mcp_tool_call') {
    return [{ type: 'call', callId, tool: `${item.server} ${item.tool}`, input: recordOf(item.arguments) }];
  }
  return [];
}

function completionEvents(item: JsonObject): StreamEvent[] {
  if (item.type === 'agent_message') return [{ type: 'text', text: String(item.text) }];
  if (item.type === 'error') return [{ type: 'notice', text: String(item.message) }];
  if (item.type !== 'command_execution' && item.type !== 'mcp_tool_call') return [];
  const text = String(item.aggregated_output ?? '');
  return [{ type: 'result', callId: String(item.id), text, isError: item.status !== 'completed' }];
}

function readEvents(line: JsonObject): StreamEvent[] {
  switch (line.type) {
    case 'item.started':
      return callEvents(recordOf(line.item));
    case 'item.completed':
      return completionEvents(recordOf(line.item));
    case 'turn.completed':
      return [{ type: 'turnEnded' }];
    case 'turn.failed':
      return [{ type: 'turnEnded', error: String(recordOf(line.error).message) }];
    default:
      return [];
  }
}

export const program: AgentProgram = {
  command: 'codex',
  invocation: (name) => `$${name}`,
  terminalArguments: ({ args, prompt }) => [...KEEP_PATH, ...args, '--', prompt],
  pipedArguments: ({ args, prompt }) => ['exec', '--json', ...KEEP_PATH, ...args, '--', prompt],
  eventReader: () => readEvents,
};

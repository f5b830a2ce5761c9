// Starts Gemini CLI, and reads the events of its `stream-json` format.
import { type JsonObject, recordOf } from '../../../workflow/values.ts';
import { type AgentProgram, type StreamEvent, sessionFlags } from '../../launch/launcher.ts';

/** A headless Gemini CLI has no shell unless a command is allowed, and could not report. */
const ALLOW_REPORTS = '--allowed-tools=run_shell_command(runsheet step)';

function resultEvents(line: JsonObject): StreamEvent[] {
  const callId = String(line.tool_id);
  const result = { type: 'result', callId, text: String(line.output ?? ''), isError: line.status === 'error' } as const;
  // The message is tested, because a call that a hook refuses has the same type of error as one that the settings
  // refuse.
  const isRefused = /denied by policy/.test(String(recordOf(line.error).message));
  return isRefused ? [{ type: 'refused', callId }, result] : [result];
}

function readEvents(line: JsonObject): StreamEvent[] {
  switch (line.type) {
    case 'tool_use':
      return [
        { type: 'call', callId: String(line.tool_id), tool: String(line.tool_name), input: recordOf(line.parameters) },
      ];
    case 'tool_result':
      return resultEvents(line);
    case 'error':
      return [{ type: 'notice', text: String(line.message) }];
    case 'result':
      return [{ type: 'turnEnded', error: line.status === 'error' ? String(recordOf(line.error).message) : undefined }];
    default:
      return [];
  }
}

/** The model's text arrives in pieces. They are joined first, because half of a secret would not be masked. */
function eventReader(): (line: JsonObject) => StreamEvent[] {
  let text = '';
  return (line) => {
    if (line.type === 'message' && line.role === 'assistant') {
      text += line.content;
      return [];
    }
    const textEvents: StreamEvent[] = text ? [{ type: 'text', text }] : [];
    text = '';
    return [...textEvents, ...readEvents(line)];
  };
}

export const program: AgentProgram = {
  command: 'gemini',
  // This puts the file into the prompt. A headless session does not have the tool that loads a skill.
  invocation: (_name, entryFile) => `Follow the skill in @${entryFile.replaceAll(' ', '\\ ')}`,
  terminalArguments: (start) => [...sessionFlags(start), '--prompt-interactive', start.prompt, ...start.args],
  pipedArguments: (start) => [
    ...sessionFlags(start),
    ...['--output-format', 'stream-json', ALLOW_REPORTS, '--prompt', start.prompt],
    ...start.args,
  ],
  eventReader,
};

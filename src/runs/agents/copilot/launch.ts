// Starts Copilot CLI, and reads the events of its `json` format.
import { type JsonObject, recordOf } from '../../../workflow/values.ts';
import type { AgentProgram, StreamEvent } from '../../launch/launcher.ts';

/** The hooks approve a report too, but they do not run in a folder that is not trusted. */
const ALLOW_REPORTS = '--allow-tool=shell(runsheet step:*)';

function resultEvents({ toolCallId, success, result, error }: JsonObject): StreamEvent[] {
  const callId = String(toolCallId);
  if (success) return [{ type: 'result', callId, text: String(recordOf(result).content ?? '') }];
  const text = String(recordOf(error).message);
  const failure = { type: 'result', callId, text, isError: true } as const;
  // The message is tested too, because a call that a hook refuses has the same code as one that the settings refuse.
  const isRefused = recordOf(error).code === 'denied' && text.startsWith('Permission');
  return isRefused ? [{ type: 'refused', callId }, failure] : [failure];
}

function readEvents(line: JsonObject): StreamEvent[] {
  const data = recordOf(line.data);
  switch (line.type) {
    case 'assistant.message':
      return data.content ? [{ type: 'text', text: String(data.content) }] : [];
    case 'tool.execution_start':
      return [
        { type: 'call', callId: String(data.toolCallId), tool: String(data.toolName), input: recordOf(data.arguments) },
      ];
    case 'tool.execution_complete':
      return resultEvents(data);
    case 'session.error':
      return [{ type: 'turnEnded', error: String(data.message) }];
    case 'result':
      // After a failure, another `turnEnded` would clear the error that `session.error` has given.
      return line.exitCode === 0 ? [{ type: 'turnEnded' }] : [];
    default:
      return [];
  }
}

export const program: AgentProgram = {
  command: 'copilot',
  // A name would not do, because Copilot CLI may also find the Claude Code skill of that name.
  invocation: (_name, entryFile) => `Follow the skill in ${entryFile}`,
  terminalArguments: (start) => ['--interactive', start.prompt, ...start.args],
  // It is given no session id, because it would then refuse `--trust-folder`.
  pipedArguments: (start) => ['--output-format', 'json', ALLOW_REPORTS, '--prompt', start.prompt, ...start.args],
  eventReader: () => readEvents,
};

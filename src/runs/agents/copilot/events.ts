import type { ToolCall } from '../../../engine/events.ts';
import type { AgentEvent, EventSource, HookInput, ToolEvent } from '../agent.ts';
import { promptEventOf, shellCallOf } from '../reading.ts';

interface CopilotInput extends HookInput {
  /** Set within a sub-agent, whose `session_id` is its own. */
  parent_agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_result?: { text_result_for_llm?: string };
  error?: string;
  prompt?: string;
  stop_hook_active?: boolean;
}

/** Copilot CLI ends a command's output with its exit code, and calls the result a success whatever that is. */
const FAILED_COMMAND = /completed with exit code [1-9]\d*>$/;
/** Copilot CLI puts this in place of a result that is too long. */
const CUT_RESULT = /^Output too large to read at once/;

/** None of Copilot CLI's own tools has a hyphen in its name. */
export const isMcpTool = (name: string): boolean => name.includes('-');

/**
 * Describes the call in Claude Code's terms. Copilot CLI's events already have its names for most tools, but a file
 * tool's `file_path` is called `path`. A sub-agent's MCP call cannot count as a step's report.
 */
function callOf({ tool_name: tool = '', tool_input: input, tool_result, parent_agent_id }: CopilotInput): ToolCall {
  const output = tool_result?.text_result_for_llm ?? '';
  if (isMcpTool(tool)) {
    const isCut = CUT_RESULT.test(output);
    const result = isCut ? undefined : output;
    return { tool, input, output, asReport: parent_agent_id ? undefined : { result } };
  }
  if (['Read', 'Write', 'Edit'].includes(tool)) return { tool, input: { file_path: input?.path, ...input }, output };
  return { tool: tool === 'skill' ? 'Skill' : tool, input, output };
}

function toolEventOf(type: ToolEvent['type'], source: EventSource, input: CopilotInput): ToolEvent {
  const call = callOf(input);
  const shell = shellCallOf(call);
  // When Copilot CLI runs a Claude Code skill, it does not fill in the session id of the first report. The shell
  // expands that variable to nothing, so it is removed here too.
  if (shell) shell.line = shell.line.replace(/\.\$\{CLAUDE_SESSION_ID\} /, ' ');
  const event = { ...source, type, call, shell, error: input.error };
  if (type !== 'afterTool') return event;
  if (shell && FAILED_COMMAND.test(String(call.output))) return { ...event, type: 'toolFailed' };
  return { ...event, skill: call.tool === 'Skill' ? String(input.tool_input?.skill) : undefined };
}

export function readEvent(eventName: string, input: CopilotInput): AgentEvent | undefined {
  const { parent_agent_id: parent } = input;
  // A sub-agent has a session id of its own, but the run belongs to its parent's session.
  const source = { session: parent ?? input.session_id, folder: input.cwd, isInSubAgent: Boolean(parent) };
  if (eventName === 'PreToolUse') return toolEventOf('beforeTool', source, input);
  if (eventName === 'PostToolUse') return toolEventOf('afterTool', source, input);
  if (eventName === 'PostToolUseFailure') return toolEventOf('toolFailed', source, input);
  // Of a sub-agent's events, only tool calls count. Its `Stop`, for example, does not end its parent's turn.
  if (source.isInSubAgent) return undefined;
  switch (eventName) {
    case 'UserPromptSubmit':
      return promptEventOf(source, input.prompt);
    case 'Stop':
      return { ...source, type: 'stop', stop: { isRepeated: input.stop_hook_active } };
    case 'SessionEnd':
      return { ...source, type: 'sessionEnd' };
  }
}

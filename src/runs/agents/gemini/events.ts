import type { ToolCall } from '../../../engine/events.ts';
import { callableName } from '../../../workflow/mcp/callable-name.ts';
import type { AgentEvent, EventSource, HookInput, ToolEvent } from '../agent.ts';
import { fieldOf, promptEventOf, questionsIn, shellCallOf } from '../reading.ts';

export interface GeminiInput extends HookInput {
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_response?: { llmContent?: unknown; error?: { message?: string } };
  mcp_context?: { server_name: string; tool_name: string };
  prompt?: string;
  prompt_response?: string;
  stop_hook_active?: boolean;
}

export const SHELL_TOOL = 'run_shell_command';

const NAMES_IN_PLAN = new Map([
  [SHELL_TOOL, 'Bash'],
  ['read_file', 'Read'],
  ['write_file', 'Write'],
  ['replace', 'Edit'],
  ['glob', 'Glob'],
  ['grep_search', 'Grep'],
  ['web_fetch', 'WebFetch'],
  ['google_web_search', 'WebSearch'],
  ['invoke_agent', 'Agent'],
  ['activate_skill', 'Skill'],
]);

/** Gemini CLI adds these lines to the output of a command that has failed. */
const FAILED_COMMAND = /\nExit Code: [1-9]\d*(?:\nProcess Group PGID: \d+)?$/;

const withoutContextTags = (text: string): string =>
  /^<untrusted_context>\n(.*)\n<\/untrusted_context>$/s.exec(text)?.[1] ?? text;

/** A result is one text, or a list of parts. */
function resultTextOf(content: unknown): string {
  const texts = [content].flat().map((part) => fieldOf(part, 'text') ?? part);
  return texts
    .filter((text) => typeof text === 'string')
    .map(withoutContextTags)
    .join('\n');
}

function callOf({ tool_name: name = '', tool_input: input, tool_response, mcp_context: mcp }: GeminiInput): ToolCall {
  const result = resultTextOf(tool_response?.llmContent);
  if (!mcp) return { tool: NAMES_IN_PLAN.get(name) ?? name, input, output: result };
  // Only an MCP call can count as its step's report.
  return { tool: callableName(mcp.server_name, mcp.tool_name), input, output: result, asReport: { result } };
}

function afterCall(source: EventSource, input: GeminiInput): ToolEvent {
  const call = callOf(input);
  const event = { ...source, call, shell: shellCallOf(call) };
  const error = input.tool_response?.error;
  if (error) return { ...event, type: 'toolFailed', error: error.message };
  if (event.shell && FAILED_COMMAND.test(String(call.output))) return { ...event, type: 'toolFailed' };
  return { ...event, type: 'afterTool', skill: call.tool === 'Skill' ? String(input.tool_input?.name) : undefined };
}

/** Gemini CLI does not mark the calls of a sub-agent, so `isInSubAgent` is never set. */
export function readEvent(eventName: string, input: GeminiInput): AgentEvent | undefined {
  const source = { session: input.session_id, folder: input.cwd };
  switch (eventName) {
    case 'BeforeTool': {
      const call = callOf(input);
      return { ...source, type: 'beforeTool', call, shell: shellCallOf(call) };
    }
    case 'AfterTool':
      return afterCall(source, input);
    case 'BeforeAgent':
      return promptEventOf(source, input.prompt);
    case 'AfterAgent': {
      const stop = { ...questionsIn(input.prompt_response), isRepeated: input.stop_hook_active };
      return { ...source, type: 'stop', stop };
    }
    case 'SessionEnd':
      return { ...source, type: 'sessionEnd' };
  }
}

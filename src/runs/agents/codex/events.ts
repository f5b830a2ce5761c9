import type { ToolCall } from '../../../engine/events.ts';
import { commandIn } from '../../../workflow/tool-patterns.ts';
import type { AgentEvent, EventSource, HookInput, ToolEvent } from '../agent.ts';
import { fieldOf, outputOfParts, questionsIn, shellCallOf, textOfParts } from '../reading.ts';

interface CodexInput extends HookInput {
  /** Set within a sub-agent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string | null;
}

/** Codex makes every change to a file with a patch, so hooks on both `Edit` and `Write` must see it. */
function patchCall({ tool_input: input, tool_response: output }: CodexInput): ToolCall {
  const [file, ...others] = [...commandIn(input).matchAll(/^\*\*\* (?:Add|Update|Delete) File: (.+)$/gm)];
  // A hook that checks one file must not pass for a patch that changes several.
  const path = file && others.length === 0 ? { file_path: file[1] } : {};
  return { tool: 'Edit', otherName: 'Write', input: { ...input, ...path }, output };
}

/** Reads a call to an MCP tool. Structured content, if the tool gave any, is used in place of the content's parts. */
function mcpCall(tool: string, { tool_input: input, tool_response: response, agent_id }: CodexInput): ToolCall {
  const content = fieldOf(response, 'content');
  const parts = Array.isArray(content) ? content : [];
  const structured = fieldOf(response, 'structuredContent');
  const result = structured ? JSON.stringify(structured) : textOfParts(parts);
  const output = structured ? result : outputOfParts(parts);
  // The call may count as the report of its step, unless a sub-agent made it.
  const isInSubAgent = Boolean(agent_id);
  return { tool, input, output, asReport: isInSubAgent ? undefined : { result } };
}

/** Reads a tool call. Codex's tools for edits and sub-agents get Claude Code's names, which a plan's hooks use. */
function callOf(input: CodexInput): ToolCall {
  const { tool_name: tool = '' } = input;
  if (tool === 'apply_patch') return patchCall(input);
  if (tool.startsWith('mcp__')) return mcpCall(tool, input);
  return { tool: tool === 'spawn_agent' ? 'Agent' : tool, input: input.tool_input, output: input.tool_response };
}

function toolEventOf(type: ToolEvent['type'], source: EventSource, input: CodexInput): ToolEvent {
  const call = callOf(input);
  return { ...source, type, call, callId: input.tool_use_id, shell: shellCallOf(call) };
}

/**
 * Translates an event of Codex's hooks, or returns undefined if it means nothing to a run. Of a sub-agent, only the
 * tool calls count. Codex sends no event after an MCP call that has failed, and no exit code after a command.
 */
export function readEvent(eventName: string, input: CodexInput): AgentEvent | undefined {
  const source = { session: input.session_id, folder: input.cwd, isInSubAgent: Boolean(input.agent_id) };
  if (eventName === 'PreToolUse') return toolEventOf('beforeTool', source, input);
  if (eventName === 'PostToolUse') return toolEventOf('afterTool', source, input);
  if (source.isInSubAgent) return undefined;
  switch (eventName) {
    case 'UserPromptSubmit': {
      // In Codex, the user starts a skill with a prompt such as `$review`.
      const skill = /^\s*\$(\S+)/.exec(input.prompt ?? '')?.[1];
      return { ...source, type: 'prompt', isFromUser: true, skill };
    }
    case 'Stop': {
      const stop = { ...questionsIn(input.last_assistant_message), isRepeated: input.stop_hook_active };
      return { ...source, type: 'stop', stop };
    }
    case 'SessionEnd':
      return { ...source, type: 'sessionEnd' };
  }
}

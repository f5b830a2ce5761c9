import type { ToolCall } from '../../../engine/events.ts';
import { commandIn, SHELLS } from '../../../workflow/tool-patterns.ts';
import type { AgentEvent, EventSource, HookInput, ShellCall, ToolEvent } from '../agent.ts';
import { fieldOf, outputOfParts, questionsIn, slashCommandIn, textOfParts } from '../reading.ts';
import { isPreApproved } from './approvals.ts';

interface ClaudeInput extends HookInput {
  permission_mode?: string;
  /** Set within a sub-agent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  is_interrupt?: boolean;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type?: string; status?: string }[];
}

/** Claude Code puts this in place of a result that is too long, also in the event. */
const CUT_RESULT = /^Error: result \([^)]*\) exceeds maximum allowed tokens/;

/**
 * Claude Code gives structured content as JSON text, and any other result as a list of parts. Returns undefined if it
 * has cut the result.
 */
function resultTextOf(response: unknown): string | undefined {
  if (typeof response === 'string') return CUT_RESULT.test(response) ? undefined : response;
  return Array.isArray(response) ? textOfParts(response) : JSON.stringify(response);
}

function callOf(type: ToolEvent['type'], input: ClaudeInput): ToolCall {
  const { tool_name: tool = '', tool_response: response = null } = input;
  const output = Array.isArray(response) ? outputOfParts(response) : response;
  const call: ToolCall = { tool, input: input.tool_input, output };
  // An MCP call can count as its step's report, with two exceptions. A sub-agent could not follow the reply, and a call
  // that the user interrupted must not be reported as failed.
  if (tool.startsWith('mcp__') && !input.agent_id && !input.is_interrupt) {
    call.asReport = { result: resultTextOf(response ?? '') };
  }
  if (tool === 'ToolSearch') call.loadsTools = true;
  if (tool === 'AskUserQuestion' && type === 'afterTool') {
    const answers = fieldOf(response, 'answers') as ToolCall['answers'];
    call.answers = answers ?? {};
  }
  return call;
}

function shellCallOf({ tool_name: tool = '', tool_input: input }: ClaudeInput): ShellCall | undefined {
  if (!SHELLS.includes(tool)) return undefined;
  const language = tool === 'PowerShell' ? 'powershell' : 'sh';
  return { line: commandIn(input), language, leavesSandbox: Boolean(input?.dangerouslyDisableSandbox) };
}

function toolEventOf(type: ToolEvent['type'], source: EventSource, input: ClaudeInput): ToolEvent {
  const hasLoadedSkill = type === 'afterTool' && input.tool_name === 'Skill';
  const event: ToolEvent = {
    ...source,
    type,
    call: callOf(type, input),
    callId: input.tool_use_id,
    error: String(input.error ?? ''),
    shell: shellCallOf(input),
    skill: hasLoadedSkill ? String(input.tool_input?.skill) : undefined,
    isPreApproved: (rules) => input.permission_mode !== 'plan' && isPreApproved(event, rules),
  };
  return event;
}

export function readEvent(eventName: string, input: ClaudeInput): AgentEvent | undefined {
  const source = { session: input.session_id, folder: input.cwd, isInSubAgent: Boolean(input.agent_id) };
  switch (eventName) {
    case 'PreToolUse':
      return toolEventOf('beforeTool', source, input);
    case 'PostToolUse':
      return toolEventOf('afterTool', source, input);
    case 'PostToolUseFailure':
      return toolEventOf('toolFailed', source, input);
    case 'UserPromptSubmit': {
      const { prompt = '' } = input;
      const isFromUser = !prompt.startsWith('<task-notification>');
      return { ...source, type: 'prompt', isFromUser, skill: slashCommandIn(prompt) };
    }
    case 'Stop': {
      const stop = {
        ...questionsIn(input.last_assistant_message),
        awaitsTask: input.background_tasks?.some(({ status }) => status === 'running' || status === 'pending'),
        isRepeated: input.stop_hook_active,
      };
      return { ...source, type: 'stop', stop };
    }
  }
}

import type { RunKey } from './run-paths.ts';

/** What we read of Claude Code's event. */
export interface ClaudeEvent {
  session_id: string;
  cwd?: string;
  permission_mode?: string;
  /** Set within a sub-agent. */
  agent_id?: string;
  tool_name?: string;
  tool_input?: Record<string, unknown>;
  tool_use_id?: string;
  tool_response?: unknown;
  error?: string;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type?: string; status?: string }[];
}

/** Whether the event invokes the workflow, by its slash command or through the Skill tool. */
export function invokesWorkflow(eventName: string, event: ClaudeEvent, { name }: RunKey): boolean {
  // The command may have a plugin's name as a prefix, as in `/plugin:name`.
  const isNamed = (command = ''): boolean => command.replace(/^\/[\w-]+:/, '/') === `/${name}`;
  if (eventName === 'UserPromptSubmit') return isNamed(event.prompt?.trim().split(/\s/, 1)[0]);
  return eventName === 'PostToolUse' && event.tool_name === 'Skill' && isNamed(`/${event.tool_input?.skill}`);
}

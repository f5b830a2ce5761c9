import { slugOf } from '../export/slug.ts';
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
  is_interrupt?: boolean;
  prompt?: string;
  stop_hook_active?: boolean;
  last_assistant_message?: string;
  background_tasks?: { type?: string; status?: string }[];
}

/** Whether the event invokes the workflow, by its slash command or through the Skill tool. */
export function invokesWorkflow(eventName: string, event: ClaudeEvent, { name }: RunKey): boolean {
  function isNamed(command = ''): boolean {
    // A colon follows a plugin's name, or the folder of an opened command. Only the folder is part of the run's name.
    const spellings = [command, command.replace(/^\/[\w-]+:/, '/')];
    return command.startsWith('/') && spellings.some((spelling) => slugOf(spelling.slice(1)) === name);
  }
  if (eventName === 'UserPromptSubmit') return isNamed(event.prompt?.trim().split(/\s/, 1)[0]);
  return eventName === 'PostToolUse' && event.tool_name === 'Skill' && isNamed(`/${event.tool_input?.skill}`);
}

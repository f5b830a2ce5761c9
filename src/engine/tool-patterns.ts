// An idle `runsheet hook` loads this, so it imports next to no code.
import { matchesCall } from '../workflow/tool-patterns.ts';
import type { RunMcpHook } from './plan.ts';

export function hooksOnTool(
  hooks: RunMcpHook[],
  trigger: 'beforeTool' | 'afterTool',
  tool: string,
  input?: unknown,
): RunMcpHook[] {
  return hooks.filter(({ when }) => when.event === trigger && matchesCall(when.tool ?? '', tool, input));
}

export const isAmong = (tools: string[] | undefined, tool: string): boolean =>
  tools?.some((own) => (own.endsWith('*') ? tool.startsWith(own.slice(0, -1)) : own === tool)) ?? false;

/** Whether the agent may do the hook with this tool. */
export const isToolOf = ({ agent }: RunMcpHook, tool: string): boolean => isAmong(agent?.tools, tool);

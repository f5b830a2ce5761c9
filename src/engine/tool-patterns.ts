// An idle `runsheet hook` loads this, so it imports no code.
import type { RunMcpHook } from './plan.ts';

export const includesTool = (tools: string[] | undefined, tool: string): boolean =>
  tools?.some((own) => (own.endsWith('*') ? tool.startsWith(own.slice(0, -1)) : own === tool)) ?? false;

/** Whether the agent may do the hook with this tool. */
export const isToolOf = ({ agent }: RunMcpHook, tool: string): boolean => includesTool(agent?.tools, tool);

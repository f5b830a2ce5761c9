// An idle `runsheet hook` loads this, so it imports no code.
import type { RunMcpHook, RunPlan } from './plan.ts';

export const includesTool = (tools: string[] | undefined, tool: string): boolean =>
  tools?.some((own) => (own.endsWith('*') ? tool.startsWith(own.slice(0, -1)) : own === tool)) ?? false;

/** Whether the agent may do the hook with this tool. */
export const isToolOf = ({ agent }: RunMcpHook, tool: string): boolean => includesTool(agent?.tools, tool);

/** Every tool and every pattern for tools that the plan names. */
export function toolNamesIn({ tools = [], hooks }: RunPlan): string[] {
  return [...tools, ...hooks.flatMap(({ agent, when }) => [...(agent?.tools ?? []), when.tool ?? ''])];
}

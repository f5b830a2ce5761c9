// An idle `runsheet hook` loads this, so it imports no code.
import type { RunMcpHook, RunPlan } from './plan.ts';

/** An entry that ends in `*` stands for every tool whose name begins with the rest of it. */
export function includesTool(tools: string[] | undefined, tool: string): boolean {
  const matches = (entry: string): boolean =>
    entry.endsWith('*') ? tool.startsWith(entry.slice(0, -1)) : entry === tool;
  return tools?.some(matches) ?? false;
}

/** Whether the agent may do the hook with this tool. */
export const isToolOf = ({ agent }: RunMcpHook, tool: string): boolean => includesTool(agent?.tools, tool);

/** Every tool and every pattern for tools that the plan names. */
export function toolNamesIn({ tools = [], hooks }: RunPlan): string[] {
  return [...tools, ...hooks.flatMap(({ agent, when }) => [...(agent?.tools ?? []), when.tool ?? ''])];
}

import type { RunExit, RunMcpHook, RunStep } from '../engine/plan.ts';
import type { Workflow } from '../workflow/document.ts';
import type { McpHook } from '../workflow/hooks.ts';

interface Branch {
  port: string;
  label?: string;
}

/** What a scenario calls a branch: its label, unless that would leave doubt. */
export function branchName(branches: Branch[], { port, label }: Branch): string {
  return label?.trim() && branches.filter((other) => other.label === label).length === 1 ? label : port;
}

export function branchNamed({ exits }: RunStep, name: string): RunExit | undefined {
  return (
    exits.find((exit) => branchName(exits, exit) === name) ??
    exits.find(({ port, word }) => port === name || word === name) ??
    exits.find(({ label }) => label?.toLowerCase() === name.toLowerCase())
  );
}

/** What a scenario calls a hook: its name, unless that would leave doubt. */
export function hookName({ mcpHooks = [] }: Pick<Workflow, 'mcpHooks'>, { id, name }: McpHook | RunMcpHook): string {
  return name.trim() && mcpHooks.filter((other) => other.name === name).length === 1 ? name : id;
}

export const hookNamed = (workflow: Workflow, name: string): McpHook | undefined =>
  workflow.mcpHooks?.find((hook) => hookName(workflow, hook) === name) ??
  workflow.mcpHooks?.find(({ id }) => id === name);

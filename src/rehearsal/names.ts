// The names by which a scenario refers to branches and hooks.
import type { RunExit, RunStep } from '../engine/plan.ts';
import type { Workflow } from '../workflow/document.ts';
import type { McpHook } from '../workflow/hooks.ts';
import { groupBy } from '../workflow/values.ts';

interface NamedExit {
  port: string;
  label?: string;
}

// A switch may have thousands of branches, so their labels are indexed once.
const labelIndexes = new WeakMap<NamedExit[], Map<string | undefined, NamedExit[]>>();

function branchesWithLabel(branches: NamedExit[], label: string): NamedExit[] {
  let index = labelIndexes.get(branches);
  if (!index) {
    index = groupBy(branches, (branch) => branch.label);
    labelIndexes.set(branches, index);
  }
  return index.get(label) ?? [];
}

/** Returns the branch's label, or its id if the label is blank or not unique. */
export function branchName(branches: NamedExit[], { port, label }: NamedExit): string {
  if (label?.trim() && branchesWithLabel(branches, label).length === 1) return label;
  return port;
}

/**
 * Finds a branch by its label if that is unique, then by its id or the word that reports it, and last by its label in
 * any letter case.
 */
export function findBranch({ exits }: RunStep, name: string): RunExit | undefined {
  const isNamedByLabel = (exit: RunExit): boolean => exit.label === name && branchName(exits, exit) === name;
  return (
    exits.find(isNamedByLabel) ??
    exits.find(({ port }) => port === name) ??
    exits.find(({ word }) => word === name) ??
    exits.find(({ label }) => label?.toLowerCase() === name.toLowerCase())
  );
}

/** Returns the hook's name, or its id if the name is blank or not unique. */
export function hookName(hooks: McpHook[] | undefined, { id, name }: Pick<McpHook, 'id' | 'name'>): string {
  const isUnique = hooks?.filter((other) => other.name === name).length === 1;
  return name.trim() && isUnique ? name : id;
}

export function findHook({ mcpHooks = [] }: Workflow, name: string): McpHook | undefined {
  return mcpHooks.find((hook) => hookName(mcpHooks, hook) === name) ?? mcpHooks.find(({ id }) => id === name);
}

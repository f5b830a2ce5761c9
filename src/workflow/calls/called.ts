// The workflows that a workflow calls. Whoever can read files collects them, and the pure code gets them as data.
import type { Workflow } from '../document.ts';
import { isDisabled } from '../flows.ts';
import { isWorkflowCall, type NodeOf } from '../node.ts';

/** By file name, without `.json`: the workflow, or why it cannot be read. A missing file has no cause. */
export type CalledWorkflows = Record<string, Workflow | { cause?: string }>;

export function calledWorkflow(called: CalledWorkflows, name: string): Workflow | undefined {
  const found = Object.hasOwn(called, name) ? called[name] : undefined;
  return found && 'nodes' in found ? found : undefined;
}

/** The calls that can run. Only the main flow has any. */
export function enabledCalls(workflow: Workflow): NodeOf<'workflow'>[] {
  return workflow.nodes.filter(isWorkflowCall).filter((node) => node.data.workflow && !isDisabled(workflow, node));
}

/** The names of the workflows that this one calls, directly or through those in `called`. */
export function calledNames(workflow: Workflow, called: CalledWorkflows): string[] {
  const namesIn = (caller: Workflow): string[] => enabledCalls(caller).map(({ data }) => data.workflow);
  const names = new Set(namesIn(workflow));
  // The loop also visits the names that it adds.
  for (const name of names) {
    const next = calledWorkflow(called, name);
    for (const inner of next ? namesIn(next) : []) names.add(inner);
  }
  return [...names];
}

/** The names of the called workflows that are not in `called` yet. */
export function unreadNames(workflow: Workflow, called: CalledWorkflows): string[] {
  return calledNames(workflow, called).filter((name) => !Object.hasOwn(called, name));
}

/** Reads each workflow that this one calls, directly or not. */
export function collectCalled(workflow: Workflow, read: (name: string) => CalledWorkflows[string]): CalledWorkflows {
  let called: CalledWorkflows = {};
  let unread = unreadNames(workflow, called);
  while (unread.length > 0) {
    const newlyRead = Object.fromEntries(unread.map((name) => [name, read(name)]));
    called = { ...called, ...newlyRead };
    unread = unreadNames(workflow, called);
  }
  return called;
}

import { type CalledWorkflows, calledNames, unreadNames } from '../../workflow/calls/called.ts';
import type { Workflow } from '../../workflow/document.ts';
import { BackendError, backend } from '../backend/backend.ts';
import { fileOfCalled } from './requested-file.ts';

/** Returns an empty object if the file is missing, and only the cause if it is invalid. */
export async function readCalledWorkflow(name: string): Promise<CalledWorkflows[string]> {
  try {
    return (await backend.workflows.open({ file: fileOfCalled(name) })).workflow;
  } catch (error) {
    if (error instanceof BackendError && error.kind === 'notFound') return {};
    if (error instanceof BackendError && error.kind === 'invalid') return { cause: error.message };
    throw error;
  }
}

/** Returns the workflows that this one calls. Those in `known` are reused, unless their file is `changedFile`. */
export async function readCalled(
  workflow: Workflow,
  known: CalledWorkflows,
  changedFile?: string,
): Promise<CalledWorkflows> {
  const isUnchanged = (name: string): boolean => changedFile !== fileOfCalled(name);
  let called = Object.fromEntries(Object.entries(known).filter(([name]) => isUnchanged(name)));
  let unread = unreadNames(workflow, called);
  while (unread.length > 0) {
    const read = await Promise.all(unread.map(async (name) => [name, await readCalledWorkflow(name)]));
    called = { ...called, ...Object.fromEntries(read) };
    // A called workflow may call others in turn.
    unread = unreadNames(workflow, called);
  }
  const inUse = calledNames(workflow, called);
  return Object.fromEntries(Object.entries(called).filter(([name]) => inUse.includes(name)));
}

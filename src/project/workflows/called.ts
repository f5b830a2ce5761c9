import { type CalledWorkflows, collectCalled } from '../../workflow/calls/called.ts';
import { expandCalls } from '../../workflow/calls/expand.ts';
import type { Workflow } from '../../workflow/document.ts';
import { UserError } from '../../workflow/errors.ts';
import { resolveInside } from '../paths.ts';
import { loadWorkflowFile } from '../read.ts';
import { jsonFilesIn, WORKFLOWS_FOLDER } from './folder.ts';

/**
 * Reads a workflow of the project's workflows folder, since only those can be called. Returns an empty object if the
 * file is missing, and only the cause if it cannot be read.
 */
export function readCalledWorkflow(root: string, name: string): CalledWorkflows[string] {
  const file = `${WORKFLOWS_FOLDER}/${name}.json`;
  try {
    // The listing has each name's exact letter case, so a call works on every file system or on none.
    const isListed = jsonFilesIn(root, WORKFLOWS_FOLDER).includes(file);
    if (!isListed) return {};
    return loadWorkflowFile(resolveInside(root, file), file).workflow;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { cause: error.message };
  }
}

/** Reads the workflows that this one calls, directly or not. */
export const readCalled = (root: string, workflow: Workflow): CalledWorkflows =>
  collectCalled(workflow, (name) => readCalledWorkflow(root, name));

/** The workflow as it runs, with the steps of the workflows that it calls in place. */
export const withCalledSteps = (root: string, workflow: Workflow): Workflow =>
  expandCalls(workflow, readCalled(root, workflow));

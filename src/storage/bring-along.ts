// A template or a link comes with the workflows that it calls. This adds those to a project.
import { type CalledWorkflows, calledWorkflow, enabledCalls } from '../workflow/calls/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { withCallsRedirected } from '../workflow/edits/callers.ts';
import { canonicalJson } from '../workflow/values.ts';
import { asNew, stemOf } from './names.ts';

interface DestinationProject {
  /** The project's workflow with this file name. For a missing or unreadable file, the result has no `nodes`. */
  read(name: string): Promise<CalledWorkflows[string]>;
  /** Adds the workflow that was called `name`, and returns its file. */
  add(workflow: Workflow, name: string): Promise<string>;
}

const contentOf = ({ id, createdAt, updatedAt, ...content }: Workflow): string => canonicalJson(content);

/**
 * Adds the called workflows, and returns `workflow` with its calls pointing at them. A workflow that the project
 * already has is used only if it is the same. Otherwise the new one gets a number.
 */
export async function bringAlong(
  workflow: Workflow,
  called: CalledWorkflows,
  project: DestinationProject,
): Promise<Workflow> {
  const newNames = new Map<string, string>();

  /** Adds one called workflow, after those that it calls itself, unless the project already has the same one. */
  async function bring(name: string): Promise<void> {
    const callee = calledWorkflow(called, name);
    if (!callee || newNames.has(name)) return;
    // The name is recorded first, so that workflows that call each other do not recurse without end.
    newNames.set(name, name);
    const wanted = await withCalledAdded(callee);
    const existing = await project.read(name);
    const isReadable = 'nodes' in existing;
    const isAlreadyInProject = isReadable && contentOf(existing) === contentOf(wanted);
    if (isAlreadyInProject) return;
    const file = await project.add(asNew(wanted), name);
    newNames.set(name, stemOf(file));
  }

  /** Adds the workflows that `caller` calls, and returns it with each call naming the file that was used. */
  async function withCalledAdded(caller: Workflow): Promise<Workflow> {
    for (const { data } of enabledCalls(caller)) await bring(data.workflow);
    return withCallsRedirected(caller, (name) => newNames.get(name));
  }

  return withCalledAdded(workflow);
}

// Reads a link's workflow together with the workflows that it calls.
import { type ReadResult, readWorkflow } from '../../import/index.ts';
import { bringAlong } from '../../storage/bring-along.ts';
import { CALLED_IN_LINK, unpackLink, withoutChat } from '../../storage/link.ts';
import { type CalledWorkflows, collectCalled } from '../../workflow/calls/called.ts';
import type { Workflow } from '../../workflow/document.ts';
import { patched, recordOf } from '../../workflow/values.ts';
import { backend } from '../backend/backend.ts';
import { readCalledWorkflow } from '../store/read-called.ts';

/** In `CalledWorkflows`, an entry with neither a workflow nor a cause stands for a missing file. */
const MISSING_WORKFLOW = {};

export interface LinkContent extends ReadResult {
  called: CalledWorkflows;
}

/** Reads the workflows that `linked` calls. A link carries them by name, in one extra field of its workflow. */
function readCalled(linked: Workflow): CalledWorkflows {
  const field = recordOf(linked)[CALLED_IN_LINK];
  const carried = new Map(Object.entries(recordOf(field)));
  return collectCalled(linked, (name) => {
    if (!carried.has(name)) return MISSING_WORKFLOW;
    return readWorkflow(JSON.stringify(carried.get(name))).workflow;
  });
}

export async function readLink(link: string): Promise<LinkContent> {
  const content = await unpackLink(link);
  const read = readWorkflow(await content.text());
  // A link that a program made from a file may still hold the author's chat.
  const linked = withoutChat(read.workflow);
  const workflow = patched(linked, { [CALLED_IN_LINK]: undefined } as Partial<Workflow>);
  return { ...read, workflow, called: readCalled(linked) };
}

/** Saves the workflows that a link's workflow calls, and returns that workflow with its calls pointing at them. */
export function saveCalled({ workflow, called }: LinkContent): Promise<Workflow> {
  return bringAlong(workflow, called, {
    read: readCalledWorkflow,
    add: async (callee) => (await backend.workflows.create({ workflow: callee })).file,
  });
}

/** Returns the file to import for a pasted link. Any workflows that it calls are saved first. */
export async function fileOfLink(link: string): Promise<Blob> {
  const content = await readLink(link);
  // With no calls to redirect, the link's original text is imported, so that the import can report its repairs.
  if (Object.keys(content.called).length === 0) return unpackLink(link);
  return new Blob([JSON.stringify(await saveCalled(content))]);
}

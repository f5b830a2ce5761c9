// Reads a link's workflow together with the workflows that it calls.
import { type ReadResult, readWorkflow } from '../../import/index.ts';
import { bringAlong } from '../../storage/bring-along.ts';
import { CALLED_IN_LINK, unpackLink, withoutChat } from '../../storage/link.ts';
import { type CalledWorkflows, collectCalled } from '../../workflow/calls/called.ts';
import type { Workflow } from '../../workflow/document.ts';
import { patched, recordOf } from '../../workflow/values.ts';
import { backend } from '../backend/backend.ts';
import { readCalledWorkflow } from '../store/read-called.ts';

export interface LinkContent extends ReadResult {
  called: CalledWorkflows;
}

export async function readLink(link: string): Promise<LinkContent> {
  const content = await unpackLink(link);
  const read = readWorkflow(await content.text());
  // A link carries the called workflows, by name, in one extra field of the workflow.
  const packedField = recordOf(read.workflow)[CALLED_IN_LINK];
  const packed = new Map(Object.entries(recordOf(packedField)));
  const workflow = patched(withoutChat(read.workflow), { [CALLED_IN_LINK]: undefined } as Partial<Workflow>);
  const called = collectCalled(workflow, (name) =>
    packed.has(name) ? readWorkflow(JSON.stringify(packed.get(name))).workflow : {},
  );
  return { ...read, workflow, called };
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

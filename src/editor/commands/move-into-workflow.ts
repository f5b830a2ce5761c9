import { stemOf } from '../../storage/names.ts';
import type { Workflow } from '../../workflow/document.ts';
import { extractWorkflow } from '../../workflow/edits/extract-workflow.ts';
import { backend } from '../backend/backend.ts';
import { addedNodeIds } from '../store/changed-steps.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { select } from '../store/view.ts';

/** Saves the steps as a new workflow, and replaces them with a step that calls it. */
export async function moveIntoWorkflow(nodeIds: ReadonlySet<string>): Promise<void> {
  const { extracted } = extractWorkflow(currentWorkflow(), nodeIds);
  const { file, workflow: created } = await backend.workflows.create({ workflow: extracted });
  const before = currentWorkflow();
  // The steps are extracted a second time, because the workflow may have changed during the request, and the new step
  // needs the new file's name.
  const replaceWithCall = (workflow: Workflow): Workflow => extractWorkflow(workflow, nodeIds, stemOf(file)).caller;
  if (!applyAndNotify(`Moved into the new workflow “${created.name}”`, replaceWithCall)) return;
  select(addedNodeIds(before, currentWorkflow()));
}

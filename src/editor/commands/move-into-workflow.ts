import { stemOf } from '../../storage/names.ts';
import { extractWorkflow } from '../../workflow/edits/extract-workflow.ts';
import { backend } from '../backend/backend.ts';
import { addedNodeIds } from '../store/changed-steps.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { select } from '../store/view.ts';

/** Saves the steps as a new workflow, and replaces them with a step that calls it. */
export async function moveIntoWorkflow(nodeIds: ReadonlySet<string>): Promise<void> {
  const { extracted } = extractWorkflow(currentWorkflow(), nodeIds);
  const { file, workflow: created } = await backend.workflows.create({ workflow: extracted });
  // The workflow may have changed during the request, and the new file's name is known only now. So the edit below
  // extracts the steps a second time, and keeps the calling workflow.
  const before = currentWorkflow();
  const message = `Moved into the new workflow “${created.name}”`;
  if (!applyAndNotify(message, (workflow) => extractWorkflow(workflow, nodeIds, stemOf(file)).caller)) return;
  select(addedNodeIds(before, currentWorkflow()));
}

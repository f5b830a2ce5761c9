import { stemOf } from '../../storage/names.ts';
import { extractWorkflow } from '../../workflow/edits/extract-workflow.ts';
import { nodesById } from '../../workflow/flows.ts';
import { backend } from '../backend/backend.ts';
import { applyAndNotify, currentWorkflow } from '../store/document.ts';
import { select } from '../store/view.ts';

export async function moveIntoWorkflow(nodeIds: ReadonlySet<string>): Promise<void> {
  const { extracted } = extractWorkflow(currentWorkflow(), nodeIds);
  const { file, workflow: created } = await backend.workflows.create({ workflow: extracted });
  const earlier = nodesById(currentWorkflow());
  const message = `Moved into the new workflow “${created.name}”`;
  if (!applyAndNotify(message, (workflow) => extractWorkflow(workflow, nodeIds, stemOf(file)).caller)) return;
  select(currentWorkflow().nodes.flatMap(({ id }) => (earlier.has(id) ? [] : id)));
}

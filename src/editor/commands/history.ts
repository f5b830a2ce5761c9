import type { Workflow } from '../../workflow/document.ts';
import { allFlows, findFlow, nodesById } from '../../workflow/flows.ts';
import { overlaps, rectOf } from '../../workflow/geometry.ts';
import { visibleArea } from '../scene/camera.ts';
import { changedSteps } from '../store/changed-steps.ts';
import { currentWorkflow, isFromOutside, redo, undo } from '../store/document.ts';
import { revealNode, useView } from '../store/view.ts';
import { announce, confirm } from '../ui/notices.ts';

/** Goes to a step that changed, unless the change can be seen from here. */
function showChange(before: Workflow): void {
  const shownId = useView.getState().flowId;
  const changes = allFlows(currentWorkflow()).flatMap(({ flow, flowId }) => {
    const { touched } = changedSteps(findFlow(before, flowId) ?? flow, flow);
    return touched.flatMap((id) => nodesById(flow).get(id) ?? []).map((node) => ({ node, flow, flowId }));
  });
  const here = changes.filter(({ flowId }) => flowId === shownId);
  const area = visibleArea();
  if (here.some(({ flow, node }) => overlaps(rectOf(flow, node), area))) return;
  const first = here[0] ?? changes[0];
  if (first) revealNode(first.node.id, first.flowId);
}

/** A change made off screen, or in another flow, would look like no change at all. */
function moveInSight(move: () => void, message: string): void {
  const before = currentWorkflow();
  move();
  showChange(before);
  announce(message);
}

/** Whoever undoes their own edits must not take back a checkout with them unawares. */
export async function undoInSight(): Promise<void> {
  const latest = currentWorkflow();
  if (isFromOutside(latest)) {
    const confirmed = await confirm({
      title: 'Undo a change from disk?',
      message:
        'The next step to undo came from git, an agent or another tab. Undoing it writes the earlier version back into the file.',
      confirmLabel: 'Undo it',
    });
    if (!confirmed || currentWorkflow() !== latest) return;
  }
  moveInSight(undo, 'Undone');
}

export const redoInSight = (): void => moveInSight(redo, 'Redone');

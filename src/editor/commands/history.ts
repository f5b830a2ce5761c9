import type { FlowId, Workflow } from '../../workflow/document.ts';
import { allFlows, findFlow, nodesById } from '../../workflow/flows.ts';
import { overlaps } from '../../workflow/geometry.ts';
import { visibleArea } from '../scene/camera.ts';
import { sceneOf } from '../scene/scene.ts';
import { changedSteps } from '../store/changed-steps.ts';
import { currentWorkflow, isFromOutside, redo, undo } from '../store/document.ts';
import { currentFlow, revealNode, useView } from '../store/view.ts';
import { announce, confirm } from '../ui/notices.ts';

function isInView(nodeId: string): boolean {
  const box = sceneOf(currentFlow()).boxes.get(nodeId);
  return box !== undefined && overlaps(box.rect, visibleArea());
}

/** The steps, in any flow, that have changed since `before`. */
function stepsChangedSince(before: Workflow): { nodeId: string; flowId: FlowId }[] {
  return allFlows(currentWorkflow()).flatMap(({ flow, flowId }) => {
    const earlierFlow = findFlow(before, flowId);
    // A new sub-flow has no earlier version to compare with.
    if (!earlierFlow) return [];
    const { touched } = changedSteps(earlierFlow, flow);
    // The ends of a changed wire count as touched, and a broken wire may lead to a step that does not exist.
    const existing = touched.filter((id) => nodesById(flow).has(id));
    return existing.map((nodeId) => ({ nodeId, flowId }));
  });
}

/** Reveals a step that changed, unless one is already visible. */
function showChange(before: Workflow): void {
  const changes = stepsChangedSince(before);
  const inOpenFlow = changes.filter(({ flowId }) => flowId === useView.getState().flowId);
  if (inOpenFlow.some(({ nodeId }) => isInView(nodeId))) return;
  const first = inOpenFlow[0] ?? changes[0];
  if (first) revealNode(first.nodeId, first.flowId);
}

/** Shows what an undo or redo changed. Off screen, or in another flow, it would look like no change at all. */
function applyAndReveal(undoOrRedo: () => void, message: string): void {
  const before = currentWorkflow();
  undoOrRedo();
  showChange(before);
  announce(message);
}

/** Asks before undoing a change from disk, so that nobody reverts a git checkout by accident. */
export async function undoAndReveal(): Promise<void> {
  const latest = currentWorkflow();
  if (isFromOutside(latest)) {
    const confirmed = await confirm({
      title: 'Undo a change from disk?',
      message:
        'The next step to undo came from git, an agent or another tab. Undoing it writes the earlier version back into the file.',
      confirmLabel: 'Undo it',
    });
    // If the workflow changed while the question was open, Undo would revert something that the user did not agree to.
    if (!confirmed || currentWorkflow() !== latest) return;
  }
  applyAndReveal(undo, 'Undone');
}

export const redoAndReveal = (): void => applyAndReveal(redo, 'Redone');

import type { Workflow } from '../../workflow/document.ts';
import { allFlows, findFlow, nodesById } from '../../workflow/flows.ts';
import { overlaps } from '../../workflow/geometry.ts';
import { visibleArea } from '../scene/camera.ts';
import { sceneOf } from '../scene/scene.ts';
import { changedSteps } from '../store/changed-steps.ts';
import { currentWorkflow, isFromOutside, redo, undo } from '../store/document.ts';
import { currentFlow, revealNode, useView } from '../store/view.ts';
import { announce, confirm } from '../ui/notices.ts';

/** Reveals a step that changed, unless one is already visible. */
function showChange(before: Workflow): void {
  const shownId = useView.getState().flowId;
  const changes = allFlows(currentWorkflow()).flatMap(({ flow, flowId }) => {
    const { touched } = changedSteps(findFlow(before, flowId) ?? flow, flow);
    return touched.flatMap((id) => nodesById(flow).get(id) ?? []).map((node) => ({ node, flowId }));
  });
  const inOpenFlow = changes.filter(({ flowId }) => flowId === shownId);
  function isInView(id: string): boolean {
    const box = sceneOf(currentFlow()).boxes.get(id);
    return box !== undefined && overlaps(box.rect, visibleArea());
  }
  if (inOpenFlow.some(({ node }) => isInView(node.id))) return;
  const first = inOpenFlow[0] ?? changes[0];
  if (first) revealNode(first.node.id, first.flowId);
}

/** A change made off screen, or in another flow, would look like no change at all. */
function applyAndReveal(move: () => void, message: string): void {
  const before = currentWorkflow();
  move();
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
    if (!confirmed || currentWorkflow() !== latest) return;
  }
  applyAndReveal(undo, 'Undone');
}

export const redoAndReveal = (): void => applyAndReveal(redo, 'Redone');

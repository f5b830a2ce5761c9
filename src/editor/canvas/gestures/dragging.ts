import type { ReactFlowProps } from 'reactflow';
import { addStep, fitsOnWire } from '../../../workflow/edits/add-step.ts';
import { moveNodesBy } from '../../../workflow/edits/arrange.ts';
import { editFlow } from '../../../workflow/edits/flow.ts';
import { withMembers } from '../../../workflow/edits/fragments.ts';
import { nodeOf } from '../../../workflow/flows.ts';
import type { Rect } from '../../../workflow/geometry.ts';
import type { Box } from '../../scene/scene.ts';
import { snap } from '../../scene/snap.ts';
import { applyEdit } from '../../store/document.ts';
import { currentFlow, select, useView } from '../../store/view.ts';
import { useStage } from '../culling.ts';
import { endGesture, useGesture } from '../gesture-state.ts';
import { wireUnder } from '../hit-test.ts';

let current: { held: Box; ids: Set<string>; neighbours: Rect[]; insertable: boolean } | undefined;

export const dragging: ReactFlowProps = {
  onNodeDragStart(event, { id }) {
    const { stage } = useStage.getState();
    const held = stage?.scene.boxes.get(id);
    if (!stage || !held) return;
    const { selectedNodes } = useView.getState();
    const selection = selectedNodes.has(id) ? selectedNodes : new Set(event.shiftKey ? [...selectedNodes, id] : [id]);
    useGesture.setState({ selectedByDrag: selectedNodes.size === 0 });
    if (selection !== selectedNodes) select(selection);
    const flow = currentFlow();
    const ids = withMembers(flow, selection);
    const isLoose = !flow.connections.some(({ from, to }) => from === id || to === id);
    const neighbours = stage.boxes.filter((box) => !ids.has(box.id)).map(({ rect }) => rect);
    current = { held, ids, neighbours, insertable: ids.size === 1 && isLoose && fitsOnWire(held.node) };
  },

  onNodeDrag(event, { position }) {
    if (!current) return;
    const { held, ids, neighbours, insertable } = current;
    const free = { ...held.rect, x: Math.round(position.x), y: Math.round(position.y) };
    const { x, y, ...guides } = event.altKey ? { x: free.x, y: free.y } : snap(free, neighbours);
    const by = { x: x - held.rect.x, y: y - held.rect.y };
    const before = useGesture.getState().drag?.by;
    if (before?.x === by.x && before.y === by.y) return;
    useGesture.setState({ drag: { ids, by, ...guides }, dropWireId: insertable ? wireUnder(free) : undefined });
  },

  onNodeDragStop() {
    const { drag, dropWireId } = useGesture.getState();
    const { flowId } = useView.getState();
    const heldId = current?.held.id;
    current = undefined;
    endGesture();
    if (!drag || heldId === undefined) return;
    applyEdit((workflow) => {
      if (!dropWireId) return moveNodesBy(workflow, drag.ids, drag.by, flowId);
      const lifted = editFlow(workflow, flowId, ({ nodes }) => ({ nodes: nodes.filter(({ id }) => id !== heldId) }));
      return addStep(lifted, nodeOf(currentFlow(), heldId), { wireId: dropWireId }, flowId);
    });
  },
};

import type { MouseEvent } from 'react';
import type { ReactFlowProps } from 'reactflow';
import { addStep, fitsOnWire } from '../../../workflow/edits/add-step.ts';
import { moveNodesBy } from '../../../workflow/edits/arrange.ts';
import { editFlow } from '../../../workflow/edits/flow.ts';
import { withMembers } from '../../../workflow/edits/fragments.ts';
import { nodeOf } from '../../../workflow/flows.ts';
import type { Rect } from '../../../workflow/geometry.ts';
import { arrangeByHand } from '../../commands/layout.ts';
import type { Box } from '../../scene/scene.ts';
import { type Snapped, snap } from '../../scene/snap.ts';
import { applyEdit } from '../../store/document.ts';
import { currentFlow, select, useView } from '../../store/view.ts';
import { useDrawnPart } from '../culling.ts';
import { endGesture, useGesture } from '../gesture-state.ts';
import { wireUnder } from '../hit-test.ts';

/** What is worked out once, when a drag starts. How far the drag has come is in `useGesture`. */
interface DragStart {
  /** The card under the pointer. */
  dragged: Box;
  /** All that moves with it. */
  ids: Set<string>;
  /** The cards that it can snap to. */
  neighbours: Rect[];
  /** Whether dropping it on a wire inserts it there. */
  insertable: boolean;
}

let dragStart: DragStart | undefined;

/** Dragging a card that is not selected selects it. With Shift, it joins the selection. */
function selectDragged(id: string, { shiftKey }: MouseEvent): void {
  const { selectedNodes } = useView.getState();
  // The sidebar reads this. If nothing was selected before the drag, it does not open the inspector until the drop.
  useGesture.setState({ selectedByDrag: selectedNodes.size === 0 });
  if (!selectedNodes.has(id)) select(shiftKey ? [...selectedNodes, id] : [id]);
}

/** Takes a step that has no wires out of the flow, and adds it again in the middle of the wire. */
function moveOntoWire(nodeId: string, wireId: string): void {
  const { flowId } = useView.getState();
  applyEdit((workflow) => {
    const node = nodeOf(currentFlow(), nodeId);
    const withoutNode = editFlow(workflow, flowId, ({ nodes }) => ({ nodes: nodes.filter(({ id }) => id !== nodeId) }));
    return addStep(withoutNode, node, { wireId }, flowId);
  });
}

export const dragging: ReactFlowProps = {
  onNodeDragStart(event, { id }) {
    const { drawnPart } = useDrawnPart.getState();
    const dragged = drawnPart?.scene.boxes.get(id);
    if (!drawnPart || !dragged) return;
    selectDragged(id, event);
    const flow = currentFlow();
    const ids = withMembers(flow, useView.getState().selectedNodes);
    const hasNoWires = !flow.connections.some(({ from, to }) => from === id || to === id);
    const neighbours = drawnPart.boxes.filter((box) => !ids.has(box.id)).map(({ rect }) => rect);
    const insertable = ids.size === 1 && hasNoWires && fitsOnWire(dragged.node);
    dragStart = { dragged, ids, neighbours, insertable };
  },

  onNodeDrag(event, { position }) {
    if (!dragStart) return;
    const { dragged, ids, neighbours, insertable } = dragStart;
    const unsnapped = { ...dragged.rect, x: Math.round(position.x), y: Math.round(position.y) };
    // Holding Alt switches snapping off.
    const { x, y, guideX, guideY }: Snapped = event.altKey ? unsnapped : snap(unsnapped, neighbours);
    const by = { x: x - dragged.rect.x, y: y - dragged.rect.y };
    const previous = useGesture.getState().drag?.by;
    const isInSamePlace = previous?.x === by.x && previous.y === by.y;
    if (isInSamePlace) return;
    const dropWireId = insertable ? wireUnder(unsnapped) : undefined;
    useGesture.setState({ drag: { ids, by, guideX, guideY }, dropWireId });
  },

  onNodeDragStop() {
    const { drag, dropWireId } = useGesture.getState();
    const { flowId } = useView.getState();
    const draggedId = dragStart?.dragged.id;
    dragStart = undefined;
    endGesture();
    if (!drag || draggedId === undefined) return;
    const hasMoved = drag.by.x !== 0 || drag.by.y !== 0;
    if (dropWireId) moveOntoWire(draggedId, dropWireId);
    else if (hasMoved) arrangeByHand((workflow) => moveNodesBy(workflow, drag.ids, drag.by, flowId));
  },
};

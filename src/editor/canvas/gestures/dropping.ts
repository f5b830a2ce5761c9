import type { DragEvent } from 'react';
import type { ReactFlowProps } from 'reactflow';
import { fitsOnWire } from '../../../workflow/edits/add-step.ts';
import { createNode } from '../../../workflow/edits/nodes.ts';
import { CARD, type Rect, sizeOf } from '../../../workflow/geometry.ts';
import type { KindName } from '../../../workflow/kinds/index.ts';
import type { ServerTool } from '../../../workflow/mcp/action.ts';
import type { KnownNode } from '../../../workflow/node.ts';
import { addKind } from '../../commands/steps.ts';
import { toFlowPoint } from '../../scene/camera.ts';
import { toGrid } from '../../scene/snap.ts';
import { endGesture, useGesture } from '../gesture-state.ts';
import { wireUnder } from '../hit-test.ts';

// A drag's data cannot be read until the drop, but we need the node earlier to highlight the wire under it.
let draggedNode: KnownNode | undefined;
let draggedTool: ServerTool | undefined;

export function startPaletteDrag(event: DragEvent, kind: KindName, tool?: ServerTool): void {
  draggedTool = tool;
  draggedNode = createNode(kind, { x: 0, y: 0 });
  event.dataTransfer.setData('application/x-runsheet-kind', kind);
  event.dataTransfer.effectAllowed = 'copy';
}

export function endPaletteDrag(): void {
  draggedNode = undefined;
  endGesture();
}

/** A wire is thin, so one that passes through an area of this size around the pointer counts as under it. */
const POINTER_AREA = { width: 2 * CARD.head, height: CARD.head };

/** Where the dragged card would land, and the wire into which it would be inserted. */
function dropTarget(event: DragEvent, node: KnownNode): { at: Rect; wireId?: string } {
  const { x, y } = toFlowPoint(event);
  const size = sizeOf(node);
  // The pointer holds the card by the middle of its header.
  const at = { ...size, x: toGrid(x - size.width / 2), y: toGrid(y - CARD.head / 2) };
  const nearPointer = { ...POINTER_AREA, x: x - POINTER_AREA.width / 2, y: y - POINTER_AREA.height / 2 };
  return { at, wireId: fitsOnWire(node) ? wireUnder(nearPointer) : undefined };
}

export const dropping: ReactFlowProps = {
  onDragOver(event) {
    if (!draggedNode) return;
    event.preventDefault();
    useGesture.setState({ dropWireId: dropTarget(event, draggedNode).wireId });
  },
  onDrop(event) {
    if (!draggedNode) return;
    event.preventDefault();
    const { at, wireId } = dropTarget(event, draggedNode);
    addKind(draggedNode.type, wireId ? { wireId } : { at }, draggedTool);
    endPaletteDrag();
  },
};

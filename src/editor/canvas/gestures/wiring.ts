import type { Connection, OnConnectStartParams, ReactFlowProps } from 'reactflow';
import { updateWire, type WireEnds } from '../../../workflow/edits/wires.ts';
import { CARD, type Point } from '../../../workflow/geometry.ts';
import { OUTPUT_PORT } from '../../../workflow/kinds/kind.ts';
import { isGroup, portsOf } from '../../../workflow/node.ts';
import { connectSteps } from '../../commands/steps.ts';
import { toFlowPoint } from '../../scene/camera.ts';
import { applyEdit } from '../../store/document.ts';
import { openDialog, useView } from '../../store/view.ts';
import { boxAt } from '../hit-test.ts';

const CLICK_TOLERANCE_PX = 6;

type Pointer = Pick<MouseEvent, 'clientX' | 'clientY'>;

/** The port at which the drag began, and where the pointer was then. */
type DragStart = OnConnectStartParams & Pointer;

let dragStart: DragStart | undefined;
/** Set if the drag moves one end of an existing wire. */
let reconnectedWireId: string | undefined;
/** Set if React Flow has snapped the wire to a port. */
let snappedEnds: WireEnds | undefined;

/** The pointer's position in a mouse event or a touch event. */
function pointerOf(event: Pointer | { changedTouches: { item(index: number): Pointer | null } }): Pointer {
  const pointer = 'changedTouches' in event ? event.changedTouches.item(0) : event;
  return { clientX: pointer?.clientX ?? 0, clientY: pointer?.clientY ?? 0 };
}

function rememberSnappedEnds({ source, sourceHandle, target }: Connection): void {
  if (source && target) snappedEnds = { from: source, fromPort: sourceHandle ?? OUTPUT_PORT, to: target };
}

/** The ends of a wire that is dropped anywhere on a card, not only on its port. A wire can be drawn from either end. */
function endsAt({ nodeId, handleId, handleType }: DragStart, pointer: Pointer): WireEnds | undefined {
  const other = boxAt(toFlowPoint(pointer))?.node;
  if (!other || isGroup(other) || !nodeId) return undefined;
  if (handleType === 'source') return { from: nodeId, fromPort: handleId ?? OUTPUT_PORT, to: other.id };
  // The drag began at an incoming port, so the card under the pointer is the source, and its first port is used.
  return { from: other.id, fromPort: portsOf(other)[0]?.id ?? OUTPUT_PORT, to: nodeId };
}

/** Asks which step to add after an outgoing port. Without `at`, the step's place is chosen for the user. */
function offerNextStep({ nodeId, handleId, handleType }: DragStart, at?: Point): void {
  if (handleType !== 'source' || !nodeId) return;
  openDialog({ name: 'addStep', placement: { from: nodeId, fromPort: handleId ?? OUTPUT_PORT, at } });
}

/** Where a new card goes, so that its incoming port is under the pointer. */
function cardPositionFor(pointer: Pointer): Point {
  const { x, y } = toFlowPoint(pointer);
  return { x, y: y - CARD.head / 2 };
}

/** Moves an existing wire, draws a new one, or offers to add a step, depending on where the drag ended. */
function finishDrag(start: DragStart, pointer: Pointer): void {
  const wasClick = Math.hypot(pointer.clientX - start.clientX, pointer.clientY - start.clientY) < CLICK_TOLERANCE_PX;
  const ends = wasClick ? undefined : (snappedEnds ?? endsAt(start, pointer));
  const wireId = reconnectedWireId;
  if (wireId) {
    // An existing wire that is dropped on nothing stays where it was.
    if (ends) applyEdit((workflow) => updateWire(workflow, wireId, ends, useView.getState().flowId));
    return;
  }
  if (ends) connectSteps(ends);
  else if (wasClick) offerNextStep(start);
  else offerNextStep(start, cardPositionFor(pointer));
}

export const wiring: ReactFlowProps = {
  onConnect: rememberSnappedEnds,
  onReconnect: (_edge, connection) => rememberSnappedEnds(connection),
  onReconnectStart(_event, { id }) {
    reconnectedWireId = id;
  },
  onConnectStart(event, parameters) {
    dragStart = { ...parameters, ...pointerOf(event) };
  },

  onConnectEnd(event) {
    if (!dragStart) return;
    finishDrag(dragStart, pointerOf(event));
    dragStart = undefined;
    reconnectedWireId = undefined;
    snappedEnds = undefined;
  },
};

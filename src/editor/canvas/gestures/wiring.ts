import type { Connection, OnConnectStartParams, ReactFlowProps } from 'reactflow';
import { updateWire, type WireEnds } from '../../../workflow/edits/wires.ts';
import { CARD } from '../../../workflow/geometry.ts';
import { OUTPUT_PORT } from '../../../workflow/kinds/kind.ts';
import { isGroup, portsOf } from '../../../workflow/node.ts';
import { connectSteps } from '../../commands/steps.ts';
import { toFlowPoint } from '../../scene/camera.ts';
import { applyEdit } from '../../store/document.ts';
import { openDialog, useView } from '../../store/view.ts';
import { boxAt } from '../hit-test.ts';

const CLICK_TOLERANCE_PX = 6;

let start: (OnConnectStartParams & { clientX: number; clientY: number }) | undefined;
let reconnectedWireId: string | undefined;
let snapped: WireEnds | undefined;

function pointerOf(
  event:
    | Pick<MouseEvent, 'clientX' | 'clientY'>
    | { changedTouches: { item(index: number): Pick<Touch, 'clientX' | 'clientY'> | null } },
): { clientX: number; clientY: number } {
  const { clientX = 0, clientY = 0 } = ('changedTouches' in event ? event.changedTouches.item(0) : event) ?? {};
  return { clientX, clientY };
}

function rememberSnappedEnds({ source, sourceHandle, target }: Connection): void {
  if (source && target) snapped = { from: source, fromPort: sourceHandle ?? OUTPUT_PORT, to: target };
}

/** A wire can be dropped anywhere on a card, not only on its port. */
function endsAt(pointer: { clientX: number; clientY: number }): WireEnds | undefined {
  const other = boxAt(toFlowPoint(pointer))?.node;
  if (!other || isGroup(other) || !start?.nodeId) return undefined;
  return start.handleType === 'source'
    ? { from: start.nodeId, fromPort: start.handleId ?? OUTPUT_PORT, to: other.id }
    : { from: other.id, fromPort: portsOf(other)[0]?.id ?? OUTPUT_PORT, to: start.nodeId };
}

export const wiring: ReactFlowProps = {
  onConnect: rememberSnappedEnds,
  onReconnect: (_edge, connection) => rememberSnappedEnds(connection),
  onReconnectStart(_event, { id }) {
    reconnectedWireId = id;
  },
  onConnectStart(event, parameters) {
    start = { ...parameters, ...pointerOf(event) };
  },

  onConnectEnd(event) {
    if (!start) return;
    const pointer = pointerOf(event);
    const wasClick = Math.hypot(pointer.clientX - start.clientX, pointer.clientY - start.clientY) < CLICK_TOLERANCE_PX;
    const ends = wasClick ? undefined : (snapped ?? endsAt(pointer));
    const wireId = reconnectedWireId;
    if (ends && wireId) applyEdit((workflow) => updateWire(workflow, wireId, ends, useView.getState().flowId));
    else if (ends) connectSteps(ends);
    else if (!wireId && start.handleType === 'source' && start.nodeId) {
      const { x, y } = toFlowPoint(pointer);
      const at = wasClick ? undefined : { x, y: y - CARD.head / 2 };
      openDialog({ name: 'addStep', placement: { from: start.nodeId, fromPort: start.handleId ?? OUTPUT_PORT, at } });
    }
    start = undefined;
    reconnectedWireId = undefined;
    snapped = undefined;
  },
};

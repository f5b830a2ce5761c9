import type { Flow } from './document.ts';
import { CARD, overlaps, type Point, type Rect, rectOf } from './geometry.ts';
import { isGroup, portsOf, type WorkflowNode } from './node.ts';
import { patched, unlessEmpty } from './values.ts';

export const STEP_GAP = { x: 64, y: 24 } as const;
/** A place is free only if it is at least this far from every card. */
const MIN_CLEARANCE = STEP_GAP.y / 2;
/** From the top of a plain card to the top of the one below it. */
const ROW_HEIGHT = CARD.head + CARD.gist + STEP_GAP.y;

/** The nearest place at or below `wanted` that covers no step. With `avoidGroups`, it covers no group either. */
export function freeSpot(flow: Flow, wanted: Rect, { avoidGroups = false } = {}): Point {
  const overlapsHorizontally = (rect: Rect): boolean => overlaps(rect, { ...wanted, y: rect.y }, MIN_CLEARANCE);
  const inSameColumn = flow.nodes
    .filter((node) => avoidGroups || !isGroup(node))
    .map((node) => rectOf(flow, node))
    .filter(overlapsHorizontally)
    .sort((a, b) => a.y - b.y);
  let { y } = wanted;
  for (const rect of inSameColumn) {
    if (overlaps(rect, { ...wanted, y }, MIN_CLEARANCE)) y = rect.y + rect.height + STEP_GAP.y;
  }
  return { x: Math.round(wanted.x), y: Math.round(y) };
}

/** The ideal place for a step that follows `port` of `node`. Each port has its own row. */
export function spotAfter(flow: Flow, node: WorkflowNode, port: string): Point {
  const { x, y, width } = rectOf(flow, node);
  const portIndex = portsOf(node).findIndex(({ id }) => id === port);
  const isKnownPort = portIndex >= 0;
  const row = isKnownPort ? portIndex : 0;
  return { x: x + width + STEP_GAP.x, y: y + row * ROW_HEIGHT };
}

/** A node as it is stored with `autoLayout`. A note keeps its size, but a group's size follows from its members. */
export function withoutPosition(node: WorkflowNode): WorkflowNode {
  const unplaced = node.position ? patched(node, { position: undefined }) : node;
  if (!isGroup(node) || !node.style) return unplaced;
  const { width, height, ...otherStyle } = node.style;
  if (width === undefined && height === undefined) return unplaced;
  return patched<WorkflowNode>(unplaced, { style: unlessEmpty(otherStyle) });
}

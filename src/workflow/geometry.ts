import type { Flow } from './document.ts';
import { groupOf } from './flows.ts';
import { CARD, type Port } from './kinds/kind.ts';
import { kindOf, onlyIfOf, portsOf, type WorkflowNode } from './node.ts';

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Rect = Point & Size;

export { CARD };
export const GROUP_PADDING = { top: 52, side: 24 } as const;

const STEP_SIZE = { width: CARD.width, height: CARD.head + CARD.gist };

const portRowsOf = (node: WorkflowNode): Port[] => portsOf(node).filter(({ label }) => label !== undefined);

/** The row that says when a step runs. It comes before the rows of the ports. */
const onlyIfHeightOf = (node: WorkflowNode): number => (onlyIfOf(node) ? CARD.onlyIf : 0);

export function sizeOf(node: WorkflowNode): Size {
  const { role, size = STEP_SIZE } = kindOf(node);
  // Only groups and notes can be resized. The size of any other card follows from what it shows.
  if (role === 'decor') return { width: node.style?.width ?? size.width, height: node.style?.height ?? size.height };
  const rows = portRowsOf(node).length;
  const portsHeight = rows > 0 ? rows * CARD.port + CARD.foot : 0;
  return { width: size.width, height: size.height + onlyIfHeightOf(node) + portsHeight };
}

/** With `autoLayout` a node has no position, and counts as being at the origin. Use `placed` to find where it is drawn. */
export const positionOf = (node: WorkflowNode | undefined): Point => node?.position ?? { x: 0, y: 0 };

/** Where a node is on the canvas, whether or not it is in a group. */
export function rectOf(flow: Pick<Flow, 'nodes'>, node: WorkflowNode): Rect {
  const origin = positionOf(groupOf(flow, node));
  const { x, y } = positionOf(node);
  const { width, height } = sizeOf(node);
  return { x: x + origin.x, y: y + origin.y, width, height };
}

/** By port, from the first to the last: how far below the card's top a wire leaves. */
export function portOffsetsOf(node: WorkflowNode): Map<string, number> {
  const offsets = new Map(portsOf(node).map(({ id }) => [id, CARD.head / 2]));
  const rowsTop = (kindOf(node).size ?? STEP_SIZE).height + onlyIfHeightOf(node);
  // A port with a label has a row of its own, and its wire leaves from the middle of that row. Any other leaves from
  // the middle of the head.
  for (const [row, { id }] of portRowsOf(node).entries()) offsets.set(id, rowsTop + (row + 0.5) * CARD.port);
  return offsets;
}

export const portOffset = (node: WorkflowNode, portId: string): number =>
  portOffsetsOf(node).get(portId) ?? CARD.head / 2;

export function overlaps(a: Rect, b: Rect, gap = 0): boolean {
  const overlapsAcross = a.x < b.x + b.width + gap && b.x < a.x + a.width + gap;
  return overlapsAcross && a.y < b.y + b.height + gap && b.y < a.y + a.height + gap;
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && x <= rect.x + rect.width && y >= rect.y && y <= rect.y + rect.height;
}

export function encloses(outer: Rect, inner: Rect): boolean {
  const bottomRight = { x: inner.x + inner.width, y: inner.y + inner.height };
  return contains(outer, inner) && contains(outer, bottomRight);
}

export function grow({ x, y, width, height }: Rect, across: number, down = across): Rect {
  return { x: x - across, y: y - down, width: width + 2 * across, height: height + 2 * down };
}

export const centreOf = ({ x, y, width, height }: Rect): Point => ({ x: x + width / 2, y: y + height / 2 });

export function boundsOf(rects: Iterable<Rect>): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y, width, height } of rects) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  const isEmpty = left > right;
  if (isEmpty) return { x: 0, y: 0, width: 0, height: 0 };
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** The rectangle around some of a flow's nodes, or around all of them. */
export function boundsOfNodes(flow: Pick<Flow, 'nodes'>, nodes = flow.nodes): Rect {
  return boundsOf(nodes.map((node) => rectOf(flow, node)));
}

/** The rectangle of a group that frames `content`. */
export function frameAround(content: Rect): Rect {
  const { top, side } = GROUP_PADDING;
  return {
    x: content.x - side,
    y: content.y - top,
    width: content.width + 2 * side,
    height: content.height + top + side,
  };
}

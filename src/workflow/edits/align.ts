import type { FlowId, Workflow } from '../document.ts';
import { flowOf } from '../flows.ts';
import { boundsOf, type Point, rectOf } from '../geometry.ts';
import { moveNodesTo } from './arrange.ts';

export interface Alignment {
  axis: 'x' | 'y';
  /** Aligns the nodes to one edge of their bounding box, or spreads them with equal gaps. */
  to: 'start' | 'end' | 'spread';
}

/** Moves the nodes along one axis, inside their bounding box. Spreading keeps the order that they have on that axis. */
export function alignNodes(
  workflow: Workflow,
  nodeIds: ReadonlySet<string>,
  { axis, to }: Alignment,
  flowId?: FlowId,
): Workflow {
  const flow = flowOf(workflow, flowId);
  const size = axis === 'x' ? 'width' : 'height';
  // A selected group moves its members with it.
  const rects = flow.nodes
    .filter(({ id, parentId = '' }) => nodeIds.has(id) && !nodeIds.has(parentId))
    .map((node) => ({ id: node.id, ...rectOf(flow, node) }))
    .sort((a, b) => a[axis] - b[axis]);
  const bounds = boundsOf(rects);
  const totalSize = rects.reduce((sum, rect) => sum + rect[size], 0);
  const gapCount = rects.length - 1;
  const gap = gapCount > 0 ? (bounds[size] - totalSize) / gapCount : 0;
  const places = new Map<string, Point>();
  let nextSpreadPlace = bounds[axis];
  for (const rect of rects) {
    const coordinates = {
      start: bounds[axis],
      end: bounds[axis] + bounds[size] - rect[size],
      spread: Math.round(nextSpreadPlace),
    };
    places.set(rect.id, { ...rect, [axis]: coordinates[to] });
    nextSpreadPlace += rect[size] + gap;
  }
  return moveNodesTo(workflow, places, flowId);
}

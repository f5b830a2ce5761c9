import { contains, type Point, type Rect } from '../../workflow/geometry.ts';
import { isGroup } from '../../workflow/node.ts';
import type { Box } from '../scene/scene.ts';
import { passesThrough, useDrawnPart } from './culling.ts';

/** The boxes of the whole flow, whether or not they are drawn. */
export const allBoxes = (): Box[] => [...(useDrawnPart.getState().drawnPart?.scene.boxes.values() ?? [])];

/** The topmost card at a point, else the group there. */
export function boxAt(point: Point): Box | undefined {
  const boxes = allBoxes().filter(({ rect }) => contains(rect, point));
  return boxes.findLast(({ node }) => !isGroup(node)) ?? boxes.at(-1);
}

/** The id of a drawn wire that passes under a rectangle. */
export function wireUnder(rect: Rect): string | undefined {
  const { drawnPart } = useDrawnPart.getState();
  if (!drawnPart) return undefined;
  return drawnPart.links.find((link) => passesThrough(drawnPart.scene, link, rect))?.wire.id;
}

import { contains, overlaps, type Point, type Rect } from '../../workflow/geometry.ts';
import { isGroup } from '../../workflow/node.ts';
import { segmentsOf } from '../scene/route.ts';
import { type Box, type Link, routeOf } from '../scene/scene.ts';
import { useStage } from './culling.ts';

/** The boxes of the whole flow, whether or not they are drawn. */
export const allBoxes = (): Box[] => [...(useStage.getState().stage?.scene.boxes.values() ?? [])];

/** The topmost card at a point, else the group there. */
export function boxAt(point: Point): Box | undefined {
  const boxes = allBoxes().filter(({ rect }) => contains(rect, point));
  return boxes.findLast(({ node }) => !isGroup(node)) ?? boxes.at(-1);
}

/** The id of a drawn wire that passes under a rectangle. */
export function wireUnder(rect: Rect): string | undefined {
  const { stage } = useStage.getState();
  if (!stage) return undefined;
  const passesUnder = (link: Link): boolean =>
    segmentsOf(routeOf(stage.scene, link)).some((segment) => overlaps(rect, segment));
  return stage.links.find(passesUnder)?.wire.id;
}

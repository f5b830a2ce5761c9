import { contains, overlaps, type Point, type Rect } from '../../workflow/geometry.ts';
import { isGroup } from '../../workflow/node.ts';
import { segmentsOf } from '../scene/route.ts';
import { type Box, routeOf } from '../scene/scene.ts';
import { useStage } from './culling.ts';

/** The topmost card at a point, else the group there. */
export function boxAt(point: Point): Box | undefined {
  const boxes = [...(useStage.getState().stage?.scene.boxes.values() ?? [])].filter(({ rect }) =>
    contains(rect, point),
  );
  return boxes.findLast(({ node }) => !isGroup(node)) ?? boxes.at(-1);
}

/** A drawn wire that passes under a rectangle. */
export function wireUnder(rect: Rect): string | undefined {
  const { stage } = useStage.getState();
  return stage?.links.find((link) => segmentsOf(routeOf(stage.scene, link)).some((stretch) => overlaps(rect, stretch)))
    ?.wire.id;
}

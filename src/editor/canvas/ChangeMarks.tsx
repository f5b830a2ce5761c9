import { type ReactNode, useMemo } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import { EMPTY_FLOW } from '../../changes/fields.ts';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import { grow, overlaps, portOffset, type Rect, rectOf } from '../../workflow/geometry.ts';
import { placed } from '../../workflow/layout.ts';
import { isGroup } from '../../workflow/node.ts';
import { freeSpot } from '../../workflow/placement.ts';
import { routeWire } from '../scene/route.ts';
import { routeOf } from '../scene/scene.ts';
import type { Overlay } from '../store/overlay.ts';
import { useView } from '../store/view.ts';
import styles from './ChangeMarks.module.css';
import { useStage } from './culling.ts';

const wireKey = ({ from, fromPort, to }: { from: string; fromPort: string; to: string }): string =>
  JSON.stringify([from, fromPort, to]);

/** Draws what the Changes panel lists: rings on steps, outlines of those that are gone, and wires drawn and removed. */
export default function ChangeMarks({ earlier, changes }: NonNullable<Overlay['comparison']>): ReactNode {
  const stage = useStage((state) => state.stage);
  const flowId = useView((view) => view.flowId);
  const earlierFlow = useMemo(() => placed(findFlow(earlier, flowId) ?? EMPTY_FLOW), [earlier, flowId]);
  if (!stage) return null;
  const { scene, area, links, overview } = stage;
  const placedFlow = { nodes: [...scene.boxes.values()].map(({ node }) => node), connections: [] };
  function rectOfStep(id: string): Rect | undefined {
    const old = nodesById(earlierFlow).get(id);
    const drawn = scene.boxes.get(id)?.rect;
    if (drawn || !old) return drawn;
    // Another card may have taken the place of a removed step.
    const rect = rectOf(earlierFlow, old);
    return isGroup(old) ? rect : { ...rect, ...freeSpot(placedFlow, rect) };
  }
  const oldWires = new Set(earlierFlow.connections.map(wireKey));
  const wires = new Set(scene.links.map(({ wire }) => wireKey(wire)));
  const removed = (overview ? [] : earlierFlow.connections).flatMap((wire) => {
    if (wires.has(wireKey(wire))) return [];
    const source = nodesById(earlierFlow).get(wire.from);
    const from = rectOfStep(wire.from);
    const to = rectOfStep(wire.to);
    if (!source || !from || !to) return [];
    if (!overlaps(from, area) && !overlaps(to, area)) return [];
    const { path } = routeWire(from, portOffset(source, wire.fromPort), to);
    return <path key={wire.id} d={path} data-change="removed" />;
  });
  return (
    <EdgeLabelRenderer>
      <svg className={styles.marks} aria-hidden>
        {removed}
        {links
          .filter((link) => !oldWires.has(wireKey(link.wire)))
          .map((link) => (
            <path key={`new ${link.wire.id}`} d={routeOf(scene, link).path} data-change="added" />
          ))}
        {changes.map(({ change, name, nodeId, flowId: inFlow }) => {
          const rect = nodeId !== undefined && inFlow === flowId && rectOfStep(nodeId);
          if (!rect || !overlaps(rect, area)) return null;
          return (
            <g key={nodeId} data-change={change}>
              <rect {...grow(rect, 5)} rx={14} />
              <text x={rect.x + 10} y={rect.y + rect.height + (change === 'removed' ? -16 : 22)}>
                {change === 'removed' ? `${name} (removed)` : change}
              </text>
            </g>
          );
        })}
      </svg>
    </EdgeLabelRenderer>
  );
}

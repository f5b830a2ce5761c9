import type { ReactNode } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import { grow, overlaps, portOffset, type Rect, rectOf } from '../../workflow/geometry.ts';
import { routeWire } from '../scene/route.ts';
import { routeOf } from '../scene/scene.ts';
import { type Overlay, useOverlay } from '../store/overlay.ts';
import { useView } from '../store/view.ts';
import styles from './ChangeMarks.module.css';
import { useStage } from './culling.ts';

/** Draws what the Changes panel lists: rings on steps, outlines of those that are gone, and wires drawn and removed. */
export function ChangeMarks(): ReactNode {
  const comparison = useOverlay((overlay) => overlay.comparison);
  return comparison && <Marks {...comparison} />;
}

const endsOf = ({ from, fromPort, to }: { from: string; fromPort: string; to: string }): string =>
  JSON.stringify([from, fromPort, to]);

function Marks({ earlier, changes }: NonNullable<Overlay['comparison']>): ReactNode {
  const stage = useStage((state) => state.stage);
  const flowId = useView((view) => view.flowId);
  if (!stage) return null;
  const { scene, area, links, overview } = stage;
  const was = findFlow(earlier, flowId) ?? { nodes: [], connections: [] };
  function placeOf(id: string): Rect | undefined {
    const old = nodesById(was).get(id);
    return scene.boxes.get(id)?.rect ?? (old && rectOf(was, old));
  }
  const [oldWires, wires] = [
    new Set(was.connections.map(endsOf)),
    new Set(scene.links.map(({ wire }) => endsOf(wire))),
  ];
  const removed = (overview ? [] : was.connections).flatMap((wire) => {
    const [source, from, to] = [nodesById(was).get(wire.from), placeOf(wire.from), placeOf(wire.to)];
    if (wires.has(endsOf(wire)) || !source || !from || !to || !(overlaps(from, area) || overlaps(to, area))) return [];
    const { path } = routeWire(from, portOffset(source, wire.fromPort), to, { cards: () => [from, to], wires: [] });
    return <path key={wire.id} d={path} data-change="removed" />;
  });
  return (
    <EdgeLabelRenderer>
      <svg className={styles.marks} aria-hidden>
        {removed}
        {links.flatMap((link) =>
          oldWires.has(endsOf(link.wire)) ? (
            []
          ) : (
            <path key={`new ${link.wire.id}`} d={routeOf(scene, link).path} data-change="added" />
          ),
        )}
        {changes.map(({ change, name, nodeId, flowId: inFlow }) => {
          const rect = nodeId !== undefined && inFlow === flowId && placeOf(nodeId);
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

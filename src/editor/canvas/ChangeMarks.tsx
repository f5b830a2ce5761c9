import { type ReactNode, useMemo } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import type { Change } from '../../changes/compare.ts';
import { EMPTY_FLOW } from '../../changes/fields.ts';
import type { Connection, Flow } from '../../workflow/document.ts';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import { grow, overlaps, portOffset, type Rect, rectOf } from '../../workflow/geometry.ts';
import { placed } from '../../workflow/layout.ts';
import { isGroup } from '../../workflow/node.ts';
import { freeSpot } from '../../workflow/placement.ts';
import { routeWire } from '../scene/route.ts';
import { routeOf, type Scene } from '../scene/scene.ts';
import type { Overlay } from '../store/overlay.ts';
import { useView } from '../store/view.ts';
import styles from './ChangeMarks.module.css';
import { type Stage, useStage } from './culling.ts';

const wireKey = ({ from, fromPort, to }: Connection): string => JSON.stringify([from, fromPort, to]);

/** Where a step is drawn or, if it was removed, where its outline goes. */
function rectOfStep(id: string, scene: Scene, earlierFlow: Flow): Rect | undefined {
  const drawn = scene.boxes.get(id);
  if (drawn) return drawn.rect;
  const removed = nodesById(earlierFlow).get(id);
  if (!removed) return undefined;
  const rect = rectOf(earlierFlow, removed);
  // A group's outline stays where it was, since it is meant to have cards inside it.
  if (isGroup(removed)) return rect;
  // Another card may have taken the removed step's place, so its outline moves to a free spot.
  const nodes = [...scene.boxes.values()].map(({ node }) => node);
  return { ...rect, ...freeSpot({ nodes, connections: [] }, rect) };
}

interface WiresProps {
  stage: Stage;
  earlierFlow: Flow;
}

function RemovedWires({ stage: { scene, area }, earlierFlow }: WiresProps): ReactNode {
  const present = new Set(scene.links.map(({ wire }) => wireKey(wire)));
  const removed = earlierFlow.connections.filter((wire) => !present.has(wireKey(wire)));
  return removed.map((wire) => {
    const source = nodesById(earlierFlow).get(wire.from);
    const from = rectOfStep(wire.from, scene, earlierFlow);
    const to = rectOfStep(wire.to, scene, earlierFlow);
    if (!source || !from || !to) return null;
    if (!overlaps(from, area) && !overlaps(to, area)) return null;
    const { path } = routeWire(from, portOffset(source, wire.fromPort), to);
    return <path key={wire.id} d={path} data-change="removed" />;
  });
}

function AddedWires({ stage: { scene, links }, earlierFlow }: WiresProps): ReactNode {
  const earlier = new Set(earlierFlow.connections.map(wireKey));
  const added = links.filter(({ wire }) => !earlier.has(wireKey(wire)));
  return added.map((link) => <path key={link.wire.id} d={routeOf(scene, link).path} data-change="added" />);
}

/** The caption is below the ring. A removed step has no card, so its caption is inside. */
function StepRing({ change, name, rect }: Pick<Change, 'change' | 'name'> & { rect: Rect }): ReactNode {
  const isRemoved = change === 'removed';
  return (
    <g data-change={change}>
      <rect {...grow(rect, 5)} rx={14} />
      <text x={rect.x + 10} y={rect.y + rect.height + (isRemoved ? -16 : 22)}>
        {isRemoved ? `${name} (removed)` : change}
      </text>
    </g>
  );
}

/** Draws what the Changes panel lists: rings on steps, outlines of those that are gone, and added and removed wires. */
export default function ChangeMarks({ earlier, changes }: NonNullable<Overlay['comparison']>): ReactNode {
  const stage = useStage((state) => state.stage);
  const flowId = useView((view) => view.flowId);
  const earlierFlow = useMemo(() => placed(findFlow(earlier, flowId) ?? EMPTY_FLOW), [earlier, flowId]);
  if (!stage) return null;
  const changesInFlow = changes.filter((change) => change.flowId === flowId);
  return (
    <EdgeLabelRenderer>
      <svg className={styles.marks} aria-hidden>
        {!stage.overview && <RemovedWires stage={stage} earlierFlow={earlierFlow} />}
        <AddedWires stage={stage} earlierFlow={earlierFlow} />
        {changesInFlow.map(({ change, name, nodeId }) => {
          if (nodeId === undefined) return null;
          const rect = rectOfStep(nodeId, stage.scene, earlierFlow);
          if (!rect || !overlaps(rect, stage.area)) return null;
          return <StepRing key={nodeId} change={change} name={name} rect={rect} />;
        })}
      </svg>
    </EdgeLabelRenderer>
  );
}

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
import { type DrawnPart, useDrawnPart } from './culling.ts';

const wireKey = ({ from, fromPort, to }: Connection): string => JSON.stringify([from, fromPort, to]);

/** By id, where each step is drawn or, if it was removed, where its outline goes. */
function rectsOfSteps(scene: Scene, earlierFlow: Flow): Map<string, Rect> {
  const boxes = [...scene.boxes.values()];
  const drawnFlow: Flow = { nodes: boxes.map(({ node }) => node), connections: [] };
  const rects = new Map(boxes.map(({ id, rect }) => [id, rect]));
  for (const removed of earlierFlow.nodes.filter(({ id }) => !scene.boxes.has(id))) {
    const rect = rectOf(earlierFlow, removed);
    // Another card may have taken a removed step's place, so its outline moves to a free spot. A group's outline stays
    // where it was, since it is meant to have cards inside it.
    rects.set(removed.id, isGroup(removed) ? rect : { ...rect, ...freeSpot(drawnFlow, rect) });
  }
  return rects;
}

interface WiresProps {
  drawnPart: DrawnPart;
  earlierFlow: Flow;
}

interface RemovedWiresProps extends WiresProps {
  stepRects: ReadonlyMap<string, Rect>;
}

/** Draws the wires that only the earlier flow has, if either end is in the `area` that is drawn. */
function RemovedWires({ drawnPart: { scene, area }, earlierFlow, stepRects }: RemovedWiresProps): ReactNode {
  const present = new Set(scene.links.map(({ wire }) => wireKey(wire)));
  const removed = earlierFlow.connections.filter((wire) => !present.has(wireKey(wire)));
  return removed.map((wire) => {
    const source = nodesById(earlierFlow).get(wire.from);
    const from = stepRects.get(wire.from);
    const to = stepRects.get(wire.to);
    if (!source || !from || !to) return null;
    if (!overlaps(from, area) && !overlaps(to, area)) return null;
    const { path } = routeWire(from, portOffset(source, wire.fromPort), to);
    return <path key={wire.id} d={path} data-change="removed" />;
  });
}

function AddedWires({ drawnPart: { scene, links }, earlierFlow }: WiresProps): ReactNode {
  const earlier = new Set(earlierFlow.connections.map(wireKey));
  const added = links.filter(({ wire }) => !earlier.has(wireKey(wire)));
  return added.map((link) => <path key={link.wire.id} d={routeOf(scene, link).path} data-change="added" />);
}

const RING = { gap: 5, cornerRadius: 14 };
/** Where a caption starts, measured from the bottom left corner of its step. */
const CAPTION_BELOW = { x: 10, y: 22 };
const CAPTION_INSIDE = { x: 10, y: -16 };

/** The caption is below the ring. A removed step has no card, so its caption is inside. */
function StepRing({ change, name, rect }: Pick<Change, 'change' | 'name'> & { rect: Rect }): ReactNode {
  const isRemoved = change === 'removed';
  const captionOffset = isRemoved ? CAPTION_INSIDE : CAPTION_BELOW;
  return (
    <g data-change={change}>
      <rect {...grow(rect, RING.gap)} rx={RING.cornerRadius} />
      <text x={rect.x + captionOffset.x} y={rect.y + rect.height + captionOffset.y}>
        {isRemoved ? `${name} (removed)` : change}
      </text>
    </g>
  );
}

/** Draws what the Changes panel lists: rings on steps, outlines of those that are gone, and added and removed wires. */
export default function ChangeMarks({ earlier, changes }: NonNullable<Overlay['comparison']>): ReactNode {
  const drawnPart = useDrawnPart((state) => state.drawnPart);
  const flowId = useView((view) => view.flowId);
  const earlierFlow = useMemo(() => placed(findFlow(earlier, flowId) ?? EMPTY_FLOW), [earlier, flowId]);
  // Panning changes the drawn part and keeps its scene, so the outlines are not placed again.
  const scene = drawnPart?.scene;
  const stepRects = useMemo(() => scene && rectsOfSteps(scene, earlierFlow), [scene, earlierFlow]);
  if (!drawnPart || !stepRects) return null;
  const changesInFlow = changes.filter((change) => change.flowId === flowId);
  return (
    <EdgeLabelRenderer>
      <svg className={styles.marks} aria-hidden>
        {!drawnPart.overview && <RemovedWires drawnPart={drawnPart} earlierFlow={earlierFlow} stepRects={stepRects} />}
        <AddedWires drawnPart={drawnPart} earlierFlow={earlierFlow} />
        {changesInFlow.map(({ change, name, nodeId }) => {
          if (nodeId === undefined) return null;
          const rect = stepRects.get(nodeId);
          if (!rect || !overlaps(rect, drawnPart.area)) return null;
          return <StepRing key={nodeId} change={change} name={name} rect={rect} />;
        })}
      </svg>
    </EdgeLabelRenderer>
  );
}

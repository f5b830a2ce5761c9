import { type ReactNode, useMemo } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import { grow } from '../../workflow/geometry.ts';
import { bodiesOf } from '../../workflow/graph/for-each.ts';
import { STEP_GAP } from '../../workflow/placement.ts';
import type { DrawnPart } from './culling.ts';
import styles from './ForEachBodies.module.css';
import { liveRect, useGesture } from './gesture-state.ts';

/** The patches of neighbouring cards overlap, so that a body in a row is one band. */
const PATCH_MARGIN = { x: STEP_GAP.x / 2 + 12, y: 12 };

/** Tints the canvas behind each step of a for-each's body. One frame around them all could also enclose other steps. */
export default function ForEachBodies({ drawnPart: { scene, boxes } }: { drawnPart: DrawnPart }): ReactNode {
  const bodies = useMemo(() => [...bodiesOf(scene.graph)], [scene]);
  // The value is not used. Subscribing to it renders this again during a drag, so that the patches move with the cards.
  useGesture(({ drag }) => drag);
  return (
    <EdgeLabelRenderer>
      <svg className={styles.bodies} aria-hidden>
        {bodies.map(([forEachId, body]) => {
          const drawn = boxes.filter(({ id }) => body.has(id));
          if (drawn.length === 0) return null;
          return (
            <g key={forEachId} data-body-of={forEachId}>
              {drawn.map((box) => (
                <rect key={box.id} {...grow(liveRect(box), PATCH_MARGIN.x, PATCH_MARGIN.y)} rx={12} />
              ))}
            </g>
          );
        })}
      </svg>
    </EdgeLabelRenderer>
  );
}

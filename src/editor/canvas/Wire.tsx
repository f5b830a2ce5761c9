import type { ReactNode } from 'react';
import type { EdgeProps } from 'reactflow';
import { labelPositionOf } from '../scene/route.ts';
import { captionOf, type Link } from '../scene/scene.ts';
import { useOverlay } from '../store/overlay.ts';
import { useView } from '../store/view.ts';
import { classes } from '../ui/classes.ts';
import { useGesture, usePointer } from './gesture-state.ts';
import styles from './Wire.module.css';

export interface WireData {
  path: string;
  link: Link;
}

/** Whether a card at either end is selected, or is under the pointer. */
function useIsLit(source: string, target: string): boolean {
  const isHovered = usePointer(({ nodeId }) => nodeId === source || nodeId === target);
  const isSelected = useView(({ selectedNodes }) => selectedNodes.has(source) || selectedNodes.has(target));
  return isHovered || isSelected;
}

/** SVG places text by its baseline. Moving that down by this much centres a caption on its wire. */
const BASELINE_OFFSET = 4;

function Caption({ path, link }: WireData): ReactNode {
  const caption = captionOf(link);
  // During a drag, the wire leaves its route, and has no caption.
  if (!caption || link.route?.path !== path) return null;
  const { x, y } = labelPositionOf(link.route);
  return (
    <text x={x} y={y + BASELINE_OFFSET} className={styles.label}>
      {caption}
    </text>
  );
}

export function Wire({ id, source, target, data, selected }: EdgeProps<WireData>): ReactNode {
  const isDropTarget = useGesture(({ dropWireId }) => dropWireId === id);
  const isTaken = useOverlay(({ run }) => run?.wires.has(id));
  const isMissed = useOverlay(({ run }) => run?.missedWires?.has(id));
  const isLit = useIsLit(source, target);
  // React Flow's type makes `data` optional, but `toEdge` always sets it.
  if (!data) return null;
  const { wire, port: drawnPort, route, isLoop } = data.link;
  // A wire that names a port which does not exist is drawn from the step's first port.
  const hasUnknownPort = drawnPort !== wire.fromPort;
  return (
    <>
      <path d={data.path} className={styles.hitArea} data-wire={id} />
      <path
        // The key makes a new element for each new route, which the styles fade in after automatic layout.
        key={route?.path}
        d={data.path}
        className={classes(
          styles.line,
          isLoop && styles.loop,
          isLit && styles.lit,
          (selected || isDropTarget) && styles.active,
          isTaken && styles.taken,
          isMissed && styles.missed,
          hasUnknownPort && styles.broken,
        )}
        data-taken={isTaken || undefined}
        data-missed={isMissed || undefined}
        data-loop={isLoop || undefined}
        data-lit={isLit || undefined}
      />
      <Caption {...data} />
    </>
  );
}

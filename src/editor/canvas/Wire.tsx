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

function Caption({ path, link }: WireData): ReactNode {
  const caption = captionOf(link);
  // During a drag, the wire leaves its route, and has no caption.
  if (!caption || link.route?.path !== path) return null;
  const { x, y } = labelPositionOf(link.route);
  // It is one text node, or the outline of each part would paint over the part before it.
  return (
    <text x={x} y={y + 4} className={styles.label}>
      {caption}
    </text>
  );
}

export function Wire({ id, source, target, data, selected }: EdgeProps<WireData>): ReactNode {
  const isDropTarget = useGesture(({ dropWireId }) => dropWireId === id);
  const taken = useOverlay(({ run }) => run?.wires.has(id));
  const missed = useOverlay(({ run }) => run?.missedWires?.has(id));
  const isLit = useIsLit(source, target);
  if (!data) return null;
  const { wire, port, route, isLoop } = data.link;
  const hasUnknownPort = port !== wire.fromPort;
  return (
    <>
      <path d={data.path} className={styles.hitArea} data-wire={id} />
      <path
        // A new path is a new element, which can fade in while the cards move.
        key={route?.path}
        d={data.path}
        className={classes(
          styles.line,
          isLoop && styles.loop,
          isLit && styles.lit,
          (selected || isDropTarget) && styles.active,
          taken && styles.taken,
          missed && styles.missed,
          hasUnknownPort && styles.broken,
        )}
        data-taken={taken || undefined}
        data-missed={missed || undefined}
        data-loop={isLoop || undefined}
        data-lit={isLit || undefined}
      />
      <Caption {...data} />
    </>
  );
}

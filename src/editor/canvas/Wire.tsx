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

export function Wire({ id, source, target, data, selected }: EdgeProps<WireData>): ReactNode {
  const isDropTarget = useGesture(({ dropWireId }) => dropWireId === id);
  const taken = useOverlay(({ run }) => run?.wires.has(id));
  const missed = useOverlay(({ run }) => run?.missedWires?.has(id));
  const ends = [source, target];
  const isHovered = usePointer(({ nodeId }) => nodeId !== undefined && ends.includes(nodeId));
  const touchesSelection = useView(({ selectedNodes }) => ends.some((end) => selectedNodes.has(end)));
  const isHighlighted = isHovered || touchesSelection;
  if (!data) return null;
  const { wire, port, route, isLoop } = data.link;
  const label = captionOf(data.link);
  const labelPosition = label && route?.path === data.path ? labelPositionOf(route) : undefined;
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
          isHighlighted && styles.lit,
          (selected || isDropTarget) && styles.active,
          taken && styles.taken,
          missed && styles.missed,
          port !== wire.fromPort && styles.broken,
        )}
        data-taken={taken || undefined}
        data-missed={missed || undefined}
        data-loop={isLoop || undefined}
        data-lit={isHighlighted || undefined}
      />
      {labelPosition && (
        // One text node, or the outline of each part would paint over the part before it.
        <text x={labelPosition.x} y={labelPosition.y + 4} className={styles.label}>
          {label}
        </text>
      )}
    </>
  );
}

import type { ReactNode } from 'react';
import type { EdgeProps } from 'reactflow';
import { labelSpotOf } from '../scene/route.ts';
import { type Link, wordsOn } from '../scene/scene.ts';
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
  const isPointedAt = usePointer(({ nodeId }) => nodeId !== undefined && ends.includes(nodeId));
  const isOfSelection = useView(({ selectedNodes }) => ends.some((end) => selectedNodes.has(end)));
  const isLit = isPointedAt || isOfSelection;
  if (!data) return null;
  const { wire, port, route } = data.link;
  const words = wordsOn(wire);
  const middle = words && route?.path === data.path ? labelSpotOf(route) : undefined;
  return (
    <>
      <path d={data.path} className={styles.reach} data-wire={id} />
      <path
        d={data.path}
        className={classes(
          styles.line,
          isLit && styles.lit,
          (selected || isDropTarget) && styles.active,
          taken && styles.taken,
          missed && styles.missed,
          port !== wire.fromPort && styles.broken,
        )}
        data-taken={taken || undefined}
        data-missed={missed || undefined}
        data-lit={isLit || undefined}
      />
      {middle && (
        // One text node, or the outline of each part would paint over the part before it.
        <text x={middle.x} y={middle.y + 4} className={styles.bound}>
          {words}
        </text>
      )}
    </>
  );
}

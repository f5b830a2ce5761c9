import type { ReactNode } from 'react';
import type { EdgeProps } from 'reactflow';
import { boundText, middleOf } from '../scene/route.ts';
import type { Link } from '../scene/scene.ts';
import { useOverlay } from '../store/overlay.ts';
import { classes } from '../ui/classes.ts';
import { useGesture } from './gesture-state.ts';
import styles from './Wire.module.css';

export interface WireData {
  path: string;
  link: Link;
}

export function Wire({ id, data, selected }: EdgeProps<WireData>): ReactNode {
  const isDropTarget = useGesture(({ dropWireId }) => dropWireId === id);
  const taken = useOverlay(({ run }) => run?.wires.has(id));
  if (!data) return null;
  const { wire, port, route } = data.link;
  const middle = route?.path === data.path ? middleOf(route) : undefined;
  return (
    <>
      <path d={data.path} className={styles.reach} data-wire={id} />
      <path
        d={data.path}
        className={classes(
          styles.line,
          (selected || isDropTarget) && styles.active,
          taken && styles.taken,
          port !== wire.fromPort && styles.broken,
        )}
        data-taken={taken || undefined}
      />
      {wire.maxIterations !== undefined && middle && (
        // One text node, or the outline of each part would paint over the part before it.
        <text x={middle.x} y={middle.y + 4} className={styles.bound}>
          {boundText(wire.maxIterations)}
        </text>
      )}
    </>
  );
}

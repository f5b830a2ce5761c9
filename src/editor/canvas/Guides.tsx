import type { ReactNode } from 'react';
import { useStoreApi } from 'reactflow';
import styles from './Canvas.module.css';
import { useGesture } from './gesture-state.ts';

/** The lines along which a dragged card meets its neighbours. */
export function Guides(): ReactNode {
  const [left, top, zoom] = useStoreApi().getState().transform;
  const x = useGesture(({ drag }) => drag?.guideX);
  const y = useGesture(({ drag }) => drag?.guideY);
  return (
    <>
      {x !== undefined && (
        <div
          className={styles.guide}
          data-guide
          style={{ width: 1, height: '100%', translate: `${left + x * zoom}px 0` }}
        />
      )}
      {y !== undefined && (
        <div
          className={styles.guide}
          data-guide
          style={{ width: '100%', height: 1, translate: `0 ${top + y * zoom}px` }}
        />
      )}
    </>
  );
}

import type { ReactNode } from 'react';
import { useStoreApi } from 'reactflow';
import styles from './Canvas.module.css';
import { useGesture } from './gesture-state.ts';

/** The lines that show where a dragged card is aligned with another card. */
export function Guides(): ReactNode {
  // The view is read without subscribing to it, so that this renders only when a guide changes.
  const [panX, panY, zoom] = useStoreApi().getState().transform;
  const guideX = useGesture(({ drag }) => drag?.guideX);
  const guideY = useGesture(({ drag }) => drag?.guideY);
  return (
    <>
      {guideX !== undefined && (
        <div
          className={styles.guide}
          data-guide
          style={{ width: 1, height: '100%', translate: `${panX + guideX * zoom}px 0` }}
        />
      )}
      {guideY !== undefined && (
        <div
          className={styles.guide}
          data-guide
          style={{ width: '100%', height: 1, translate: `0 ${panY + guideY * zoom}px` }}
        />
      )}
    </>
  );
}

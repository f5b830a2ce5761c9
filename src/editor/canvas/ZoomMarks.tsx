import { type ReactNode, useCallback, useRef } from 'react';
import { useStoreApi } from 'reactflow';
import { useTransformEffect } from './use-transform-effect.ts';

/** Below this, a card's small text cannot be read. */
const FAR_ZOOM = 0.45;
const ZOOM_PAUSE_MS = 120;
const REDRAW_MS = 100;

/**
 * Tells the styles about the zoom. `data-far` simplifies the cards. `data-redraw` is set for a moment after a zoom,
 * because the browser keeps a moving layer at the sharpness that it was first drawn with.
 */
export function ZoomMarks(): ReactNode {
  const store = useStoreApi();
  const last = useRef<{ zoom: number; timer?: ReturnType<typeof setTimeout> }>({ zoom: 0 });
  useTransformEffect(
    useCallback(
      ([, , zoom]) => {
        const flow = store.getState().domNode;
        if (!flow || zoom === last.current.zoom) return;
        flow.toggleAttribute('data-far', zoom < FAR_ZOOM);
        clearTimeout(last.current.timer);
        const timer = setTimeout(() => {
          flow.toggleAttribute('data-redraw', true);
          setTimeout(() => flow.toggleAttribute('data-redraw', false), REDRAW_MS);
        }, ZOOM_PAUSE_MS);
        last.current = { zoom, timer };
      },
      [store],
    ),
  );
  return null;
}

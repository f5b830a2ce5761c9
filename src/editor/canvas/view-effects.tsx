import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { type Transform, useStoreApi } from 'reactflow';
import { ZOOM } from '../scene/camera.ts';
import styles from './Canvas.module.css';

/** Calls `follow` whenever the view moves. It updates the DOM directly, so that panning needs no React render. */
export function useTransformEffect(follow: (transform: Transform) => void): void {
  const store = useStoreApi();
  useEffect(() => {
    follow(store.getState().transform);
    return store.subscribe(({ transform, width, height }, before) => {
      if (transform !== before.transform || width !== before.width || height !== before.height) follow(transform);
    });
  }, [store, follow]);
}

const DOT_SPACING = 24;

/** The dots slide as one layer, so that panning paints nothing. */
export function Backdrop(): ReactNode {
  const dots = useRef<HTMLDivElement>(null);
  useTransformEffect(
    useCallback(([x, y, zoom]) => {
      if (!dots.current) return;
      // Zoomed out, every other dot is dropped, so that they never crowd.
      const spacing = DOT_SPACING * zoom * 2 ** Math.max(0, Math.ceil(Math.log2(0.7 / zoom)));
      const offset = (position: number): number => ((position % spacing) + spacing) % spacing;
      dots.current.style.backgroundSize = `${spacing}px ${spacing}px`;
      dots.current.style.transform = `translate(${offset(x)}px, ${offset(y)}px)`;
    }, []),
  );
  return <div ref={dots} className={styles.dots} />;
}

const IDLE_MS = 250;
/** The smallest size at which a title appears on the screen, in pixels, down to the zoom `legible`. */
const TITLE_ON_SCREEN = 11;

/**
 * Sets attributes for the styles. `data-far` simplifies the cards. `data-moving` makes the flow a GPU layer, which
 * moves without repainting. It is removed when the view stops, because a scaled layer has blurred text.
 */
export function ViewAttributes(): ReactNode {
  const store = useStoreApi();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useTransformEffect(
    useCallback(
      ([, , zoom]) => {
        const flow = store.getState().domNode;
        flow?.toggleAttribute('data-far', zoom < ZOOM.far);
        flow?.style.setProperty('--title-size', `${Math.ceil(TITLE_ON_SCREEN / Math.max(zoom, ZOOM.legible))}px`);
        flow?.toggleAttribute('data-moving', true);
        clearTimeout(timer.current);
        timer.current = setTimeout(() => flow?.toggleAttribute('data-moving', false), IDLE_MS);
      },
      [store],
    ),
  );
  return null;
}

/**
 * Covers the flow while it is panned with the mouse. The pointer is always one move ahead of the view, so it would
 * otherwise enter and leave a nearby card or wire on every move, which flickers and repaints the flow.
 */
export function PanCover(): ReactNode {
  const store = useStoreApi();
  const [isPanning, setIsPanning] = useState(false);
  useEffect(
    () =>
      store.subscribe(({ paneDragging, transform }, before) => {
        // A press alone may still become a click on a card, so the cover waits for the view to move.
        if (!paneDragging) setIsPanning(false);
        else if (transform !== before.transform) setIsPanning(true);
      }),
    [store],
  );
  return isPanning && <div className={styles.panCover} />;
}

import { type ReactNode, useCallback, useEffect, useRef, useState } from 'react';
import { type Transform, useStoreApi } from 'reactflow';
import { ZOOM } from '../scene/camera.ts';
import styles from './Canvas.module.css';

export type FlowStore = ReturnType<typeof useStoreApi>;

/** Calls `follow` whenever the view moves or changes its size, until the returned function is called. */
export function onViewChange(store: FlowStore, follow: (transform: Transform) => void): () => void {
  return store.subscribe(({ transform, width, height }, before) => {
    const isResized = width !== before.width || height !== before.height;
    if (isResized || transform !== before.transform) follow(transform);
  });
}

/** Calls `follow` now and whenever the view changes. It causes no React render, which keeps panning fast. */
export function useTransformEffect(follow: (transform: Transform) => void): void {
  const store = useStoreApi();
  useEffect(() => {
    follow(store.getState().transform);
    return onViewChange(store, follow);
  }, [store, follow]);
}

const DOT_SPACING = 24;
const MIN_DOT_SPACING_ON_SCREEN = 0.7 * DOT_SPACING;

/**
 * The distance between the background's dots, in screen pixels. Zooming out brings them closer together, so the
 * distance is doubled as often as is needed to keep it above the minimum.
 */
function dotSpacingAt(zoom: number): number {
  const spacing = DOT_SPACING * zoom;
  const doublings = Math.max(0, Math.ceil(Math.log2(MIN_DOT_SPACING_ON_SCREEN / spacing)));
  return spacing * 2 ** doublings;
}

/** The dotted background. Panning moves it as one layer, so the browser does not have to paint it again. */
export function Backdrop(): ReactNode {
  const dots = useRef<HTMLDivElement>(null);
  useTransformEffect(
    useCallback(([x, y, zoom]) => {
      if (!dots.current) return;
      const spacing = dotSpacingAt(zoom);
      // The pattern repeats, so the layer moves by less than one spacing. `%` alone could give a negative number.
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

/** Tells the styles how far the view is zoomed out. `data-far` simplifies the cards. */
function setZoomStyles(canvas: HTMLElement, zoom: number): void {
  canvas.toggleAttribute('data-far', zoom < ZOOM.far);
  // Dividing by the zoom keeps a title readable on screen. Below the zoom `legible`, it shrinks with its card.
  const titleSize = Math.ceil(TITLE_ON_SCREEN / Math.max(zoom, ZOOM.legible));
  canvas.style.setProperty('--title-size', `${titleSize}px`);
}

/** Keeps the attributes that the styles read in step with the view. */
export function ViewAttributes(): ReactNode {
  const store = useStoreApi();
  const idleTimer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const update = useCallback(
    ([, , zoom]: Transform) => {
      const canvas = store.getState().domNode;
      if (!canvas) return;
      setZoomStyles(canvas, zoom);
      // `data-moving` makes the flow a GPU layer, which moves without repainting. It is removed when the view stops,
      // because a scaled layer has blurred text.
      canvas.toggleAttribute('data-moving', true);
      clearTimeout(idleTimer.current);
      idleTimer.current = setTimeout(() => canvas.removeAttribute('data-moving'), IDLE_MS);
    },
    [store],
  );
  useTransformEffect(update);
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

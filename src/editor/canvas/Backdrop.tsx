import { type ReactNode, useCallback, useRef } from 'react';
import styles from './Canvas.module.css';
import { useTransformEffect } from './use-transform-effect.ts';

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

import type { KeyboardEvent, PointerEvent, ReactNode } from 'react';
import { create } from 'zustand';
import { preference, setPreference } from '../ui/preferences.ts';
import styles from './Inspector.module.css';

const PREFERENCE_KEY = 'runsheet.inspectorWidth';
const WIDTH = { min: 280, initial: 320, max: 900, step: 40 };
const WIDTH_CHANGE_BY_KEY: Record<string, number> = { ArrowLeft: WIDTH.step, ArrowRight: -WIDTH.step };

export const useInspectorWidth = create(() => ({ width: Number(preference(PREFERENCE_KEY)) || WIDTH.initial }));
useInspectorWidth.subscribe(({ width }) => setPreference(PREFERENCE_KEY, String(width)));

function setWidth(width: number): void {
  const widest = Math.min(WIDTH.max, innerWidth / 2);
  const allowed = Math.max(WIDTH.min, Math.min(width, widest));
  useInspectorWidth.setState({ width: Math.round(allowed) });
}

/** The handle is positioned within the inspector, which is therefore its offset parent. */
const inspectorRectOf = (handle: HTMLElement): DOMRect | undefined => handle.offsetParent?.getBoundingClientRect();

/** The inspector's left edge, which is dragged or moved with the arrow keys. */
export function WidthHandle(): ReactNode {
  const { width } = useInspectorWidth();

  function drag({ currentTarget, pointerId, clientX }: PointerEvent<HTMLElement>): void {
    const right = inspectorRectOf(currentTarget)?.right;
    if (right !== undefined && currentTarget.hasPointerCapture(pointerId)) setWidth(right - clientX);
  }

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const widthChange = WIDTH_CHANGE_BY_KEY[event.key];
    if (widthChange === undefined) return;
    event.preventDefault();
    // The inspector may be drawn narrower than its stored width, so the key changes the width that is on screen.
    const drawnWidth = inspectorRectOf(event.currentTarget)?.width ?? width;
    setWidth(drawnWidth + widthChange);
  }

  return (
    <hr
      className={styles.edge}
      tabIndex={0}
      aria-label="Width of the inspector"
      aria-orientation="vertical"
      aria-valuenow={width}
      aria-valuemin={WIDTH.min}
      aria-valuemax={WIDTH.max}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={drag}
      onKeyDown={onKeyDown}
    />
  );
}

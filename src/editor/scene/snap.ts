import type { Point, Rect } from '../../workflow/geometry.ts';

export const GRID = 8;
const SNAP_DISTANCE = 6;

export interface Snapped extends Point {
  /** The lines along which the rectangle now meets a neighbour. */
  guideX?: number;
  guideY?: number;
}

export const toGrid = (value: number): number => Math.round(value / GRID) * GRID;

/** Returns the snapped coordinate, and the guide line if it snapped to a neighbour. */
function snapAxis(rect: Rect, others: Rect[], start: 'x' | 'y', size: 'width' | 'height'): [number, number?] {
  let best: [number, number?] = [toGrid(rect[start])];
  let bestDistance = SNAP_DISTANCE;
  for (const other of others) {
    for (const fraction of [0, 0.5, 1]) {
      const line = other[start] + other[size] * fraction;
      const aligned = line - rect[size] * fraction;
      const distance = Math.abs(aligned - rect[start]);
      if (distance < bestDistance) {
        best = [aligned, line];
        bestDistance = distance;
      }
    }
  }
  return best;
}

/** Aligns edges or centres with a neighbour that is close, and otherwise with the grid. */
export function snap(rect: Rect, others: Rect[]): Snapped {
  const [x, guideX] = snapAxis(rect, others, 'x', 'width');
  const [y, guideY] = snapAxis(rect, others, 'y', 'height');
  return { x, y, guideX, guideY };
}

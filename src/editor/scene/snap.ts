import type { Point, Rect } from '../../workflow/geometry.ts';

export const GRID = 8;
const PULL = 6;

export interface Snapped extends Point {
  /** The lines along which the rectangle now meets a neighbour. */
  guideX?: number;
  guideY?: number;
}

export const toGrid = (value: number): number => Math.round(value / GRID) * GRID;

function snapAxis(rect: Rect, others: Rect[], start: 'x' | 'y', size: 'width' | 'height'): [number, number?] {
  let best: [number, number?] = [toGrid(rect[start])];
  let bestDistance = PULL;
  for (const other of others) {
    for (const share of [0, 0.5, 1]) {
      const line = other[start] + other[size] * share;
      const aligned = line - rect[size] * share;
      const distance = Math.abs(aligned - rect[start]);
      if (distance < bestDistance) [best, bestDistance] = [[aligned, line], distance];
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

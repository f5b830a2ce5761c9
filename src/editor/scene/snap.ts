import type { Point, Rect } from '../../workflow/geometry.ts';

export const GRID = 8;
const SNAP_DISTANCE = 6;

export interface Snapped extends Point {
  /** The lines along which the rectangle now meets a neighbour. */
  guideX?: number;
  guideY?: number;
}

export const toGrid = (value: number): number => Math.round(value / GRID) * GRID;

interface SnappedCoordinate {
  value: number;
  /** Set if it snapped to a neighbour. */
  guide?: number;
}

/** A rectangle's start, centre and end, as fractions of its size. */
const ALIGNMENTS = [0, 0.5, 1];

/** Snaps along one axis: to the nearest matching edge or centre of a neighbour, or to the grid if none is close. */
function snapAxis(rect: Rect, others: Rect[], start: 'x' | 'y', size: 'width' | 'height'): SnappedCoordinate {
  let best: SnappedCoordinate = { value: toGrid(rect[start]) };
  let bestDistance = SNAP_DISTANCE;
  for (const other of others) {
    for (const fraction of ALIGNMENTS) {
      const line = other[start] + other[size] * fraction;
      const aligned = line - rect[size] * fraction;
      const distance = Math.abs(aligned - rect[start]);
      if (distance < bestDistance) {
        best = { value: aligned, guide: line };
        bestDistance = distance;
      }
    }
  }
  return best;
}

/** Aligns edges or centres with a neighbour that is close, and otherwise with the grid. */
export function snap(rect: Rect, others: Rect[]): Snapped {
  const x = snapAxis(rect, others, 'x', 'width');
  const y = snapAxis(rect, others, 'y', 'height');
  return { x: x.value, y: y.value, guideX: x.guide, guideY: y.guide };
}

import Queue from 'tinyqueue';
import type { Point, Rect } from '../../workflow/geometry.ts';

/** An area in which each pixel of a horizontal or vertical line costs extra. Its edges are free. */
export interface Zone extends Rect {
  horizontal: number;
  vertical: number;
}

const TURN_COST = 30;
/** Only the lines nearest to the two ends are searched, so that a long wire costs no more than a short one. */
const MAX_LINES = 80;

const overlapLength = (from: number, to: number, start: number, size: number): number =>
  Math.max(0, Math.min(to, start + size) - Math.max(from, start));
const isInside = (line: number, start: number, size: number): boolean => line > start && line < start + size;

/** The extra cost of the zones that these segments cross. */
export function costOf(segments: Rect[], zones: Zone[]): number {
  let cost = 0;
  for (const { x, y, width, height } of segments) {
    for (const zone of zones) {
      if (isInside(y, zone.y, zone.height)) cost += zone.horizontal * overlapLength(x, x + width, zone.x, zone.width);
      if (isInside(x, zone.x, zone.width)) cost += zone.vertical * overlapLength(y, y + height, zone.y, zone.height);
    }
  }
  return cost;
}

/** A cheapest path runs along the edges of zones, so those are the only lines to try. */
function linesOn(axis: 'x' | 'y', ends: [number, number], area: Rect, zones: Zone[]): number[] {
  const size = axis === 'x' ? 'width' : 'height';
  const edges = zones.flatMap((zone) => [zone[axis], zone[axis] + zone[size]]);
  const distanceToEnds = (line: number): number => Math.min(Math.abs(line - ends[0]), Math.abs(line - ends[1]));
  return [...new Set([...ends, ...edges.filter((line) => isInside(line, area[axis], area[size]))])]
    .sort((a, b) => distanceToEnds(a) - distanceToEnds(b))
    .slice(0, MAX_LINES)
    .sort((a, b) => a - b);
}

/** The extra cost from each grid point to the next: to the right at even indexes, and down at odd ones. */
function stepCosts(xs: number[], ys: number[], zones: Zone[]): Float64Array {
  const costs = new Float64Array(2 * xs.length * ys.length);
  const touching = (lines: number[], start: number, size: number): number[] =>
    [...lines.keys()].filter((index) => (lines[index] ?? 0) < start + size && (lines[index + 1] ?? Infinity) > start);
  for (const zone of zones) {
    const columns = touching(xs, zone.x, zone.width);
    for (const row of touching(ys, zone.y, zone.height)) {
      for (const column of columns) {
        const x = xs[column] ?? 0;
        const y = ys[row] ?? 0;
        const nextX = xs[column + 1] ?? x;
        const nextY = ys[row + 1] ?? y;
        const index = 2 * (row * xs.length + column);
        const horizontal = isInside(y, zone.y, zone.height)
          ? zone.horizontal * overlapLength(x, nextX, zone.x, zone.width)
          : 0;
        const vertical = isInside(x, zone.x, zone.width)
          ? zone.vertical * overlapLength(y, nextY, zone.y, zone.height)
          : 0;
        costs[index] = (costs[index] ?? 0) + horizontal;
        costs[index + 1] = (costs[index + 1] ?? 0) + vertical;
      }
    }
  }
  return costs;
}

interface SearchState {
  column: number;
  row: number;
  isVertical: boolean;
  cost: number;
  /** The cost so far, plus a lower limit on the remaining cost. */
  estimate: number;
  previous?: SearchState;
}

const MOVES = [
  [1, 0],
  [0, 1],
  [0, -1],
  [-1, 0],
] as const;

/** Finds a path of horizontal and vertical segments within `area`, by A*. It starts and ends horizontally. */
export function cheapestPath(start: Point, end: Point, area: Rect, zones: Zone[]): Point[] {
  const xs = linesOn('x', [start.x, end.x], area, zones);
  const ys = linesOn('y', [start.y, end.y], area, zones);
  const costs = stepCosts(xs, ys, zones);
  const best = new Float64Array(costs.length).fill(Infinity);
  const first = { column: xs.indexOf(start.x), row: ys.indexOf(start.y), isVertical: false, cost: 0, estimate: 0 };
  const queue = new Queue<SearchState>([first], (a, b) => a.estimate - b.estimate || b.cost - a.cost);
  const isAtEnd = ({ column, row }: SearchState): boolean => xs[column] === end.x && ys[row] === end.y;
  /** `costs` and `best` have two entries for each crossing of the grid: the horizontal one, then the vertical one. */
  const indexOf = (column: number, row: number, isVertical: boolean): number =>
    2 * (row * xs.length + column) + Number(isVertical);

  let current = queue.pop();
  for (; current && !isAtEnd(current); current = queue.pop()) {
    for (const [right, down] of MOVES) {
      const column = current.column + right;
      const row = current.row + down;
      const x = xs[column];
      const y = ys[row];
      if (x === undefined || y === undefined) continue;
      const isVertical = down !== 0;
      // A step's cost is stored at its upper or left end.
      const step = indexOf(Math.min(column, current.column), Math.min(row, current.row), isVertical);
      const length = Math.abs(x - (xs[current.column] ?? 0)) + Math.abs(y - (ys[current.row] ?? 0));
      const remaining = Math.abs(end.x - x) + Math.abs(end.y - y);
      // A path that arrives vertically needs one more turn to enter the port.
      const turns = Number(isVertical !== current.isVertical) + Number(isVertical && remaining === 0);
      const cost = current.cost + length + (costs[step] ?? 0) + turns * TURN_COST;
      const state = indexOf(column, row, isVertical);
      if (cost >= (best[state] ?? 0)) continue;
      best[state] = cost;
      queue.push({ column, row, isVertical, cost, estimate: cost + remaining, previous: current });
    }
  }
  const path: Point[] = [];
  for (; current; current = current.previous) path.push({ x: xs[current.column] ?? 0, y: ys[current.row] ?? 0 });
  return path.reverse();
}

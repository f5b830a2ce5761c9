import Queue from 'tinyqueue';
import type { Point, Rect } from '../../workflow/geometry.ts';

/** An area, without its edges, in which each pixel of a level or an upright line costs extra. */
export interface Zone extends Rect {
  level: number;
  upright: number;
}

const TURN = 30;
/** Only the lines nearest to the two ends are searched, so that a long wire costs no more than a short one. */
const MAX_LINES = 80;

const shared = (from: number, to: number, start: number, size: number): number =>
  Math.max(0, Math.min(to, start + size) - Math.max(from, start));
const isInside = (line: number, start: number, size: number): boolean => line > start && line < start + size;

/** What the zones add to the length of some level or upright stretches. */
export function costOf(stretches: Rect[], zones: Zone[]): number {
  let cost = 0;
  for (const { x, y, width, height } of stretches) {
    for (const zone of zones) {
      if (isInside(y, zone.y, zone.height)) cost += zone.level * shared(x, x + width, zone.x, zone.width);
      if (isInside(x, zone.x, zone.width)) cost += zone.upright * shared(y, y + height, zone.y, zone.height);
    }
  }
  return cost;
}

/** A cheapest path runs along the edges of zones, so those are the only lines to try. */
function linesOn(axis: 'x' | 'y', ends: [number, number], area: Rect, zones: Zone[]): number[] {
  const size = axis === 'x' ? 'width' : 'height';
  const edges = zones.flatMap((zone) => [zone[axis], zone[axis] + zone[size]]);
  const remoteness = (line: number): number => Math.min(Math.abs(line - ends[0]), Math.abs(line - ends[1]));
  return [...new Set([...ends, ...edges.filter((line) => isInside(line, area[axis], area[size]))])]
    .sort((a, b) => remoteness(a) - remoteness(b))
    .slice(0, MAX_LINES)
    .sort((a, b) => a - b);
}

/** What it costs to go from each crossing of the lines to the next: rightwards at even indexes, and down at odd ones. */
function stepCosts(xs: number[], ys: number[], zones: Zone[]): Float64Array {
  const costs = new Float64Array(2 * xs.length * ys.length);
  const touching = (lines: number[], start: number, size: number): number[] =>
    [...lines.keys()].filter((index) => (lines[index] ?? 0) < start + size && (lines[index + 1] ?? Infinity) > start);
  for (const zone of zones) {
    const columns = touching(xs, zone.x, zone.width);
    for (const row of touching(ys, zone.y, zone.height)) {
      for (const column of columns) {
        const [x = 0, nextX = x, y = 0, nextY = y] = [xs[column], xs[column + 1], ys[row], ys[row + 1]];
        const index = 2 * (row * xs.length + column);
        const level = isInside(y, zone.y, zone.height) ? zone.level * shared(x, nextX, zone.x, zone.width) : 0;
        const upright = isInside(x, zone.x, zone.width) ? zone.upright * shared(y, nextY, zone.y, zone.height) : 0;
        costs[index] = (costs[index] ?? 0) + level;
        costs[index + 1] = (costs[index + 1] ?? 0) + upright;
      }
    }
  }
  return costs;
}

interface Reached {
  column: number;
  row: number;
  isUpright: boolean;
  cost: number;
  /** The cost so far and the least that is still to come. */
  estimate: number;
  previous?: Reached;
}

const MOVES = [
  [1, 0],
  [0, 1],
  [0, -1],
  [-1, 0],
] as const;

/** An A* search for level and upright lines from `start` to `end` within `area`. It sets out and arrives level. */
export function cheapestPath(start: Point, end: Point, area: Rect, zones: Zone[]): Point[] {
  const [xs, ys] = [linesOn('x', [start.x, end.x], area, zones), linesOn('y', [start.y, end.y], area, zones)];
  const costs = stepCosts(xs, ys, zones);
  const best = new Float64Array(costs.length).fill(Infinity);
  const first = { column: xs.indexOf(start.x), row: ys.indexOf(start.y), isUpright: false, cost: 0, estimate: 0 };
  const queue = new Queue<Reached>([first], (a, b) => a.estimate - b.estimate || b.cost - a.cost);
  let here = queue.pop();
  for (; here && (xs[here.column] !== end.x || ys[here.row] !== end.y); here = queue.pop()) {
    for (const [right, down] of MOVES) {
      const [column, row] = [here.column + right, here.row + down];
      const [x, y] = [xs[column], ys[row]];
      if (x === undefined || y === undefined) continue;
      const isUpright = down !== 0;
      const step = 2 * (Math.min(row, here.row) * xs.length + Math.min(column, here.column)) + Number(isUpright);
      const length = Math.abs(x - (xs[here.column] ?? 0)) + Math.abs(y - (ys[here.row] ?? 0));
      const left = Math.abs(end.x - x) + Math.abs(end.y - y);
      const turns = Number(isUpright !== here.isUpright) + Number(isUpright && left === 0);
      const cost = here.cost + length + (costs[step] ?? 0) + turns * TURN;
      const state = 2 * (row * xs.length + column) + Number(isUpright);
      if (cost >= (best[state] ?? 0)) continue;
      best[state] = cost;
      queue.push({ column, row, isUpright, cost, estimate: cost + left, previous: here });
    }
  }
  const path: Point[] = [];
  for (; here; here = here.previous) path.push({ x: xs[here.column] ?? 0, y: ys[here.row] ?? 0 });
  return path.reverse();
}

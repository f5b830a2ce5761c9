import Queue from 'tinyqueue';
import type { Point, Rect } from '../../workflow/geometry.ts';

/** An area in which each pixel of a horizontal or vertical line costs extra. Its edges are free. */
export interface CostlyArea extends Rect {
  horizontal: number;
  vertical: number;
}

const TURN_COST = 30;
/** Limits the size of the grid, so that the search for a long wire stays quick. */
const MAX_LINES = 80;

/** How much of the range from `from` to `to` lies in the range that begins at `start`. */
const overlapLength = (from: number, to: number, start: number, size: number): number =>
  Math.max(0, Math.min(to, start + size) - Math.max(from, start));
const isInside = (line: number, start: number, size: number): boolean => line > start && line < start + size;

/** What a costly area adds to a horizontal line that goes from `left` to `right` at the height `y`. */
function horizontalCost(costlyArea: CostlyArea, left: number, right: number, y: number): number {
  return isInside(y, costlyArea.y, costlyArea.height)
    ? costlyArea.horizontal * overlapLength(left, right, costlyArea.x, costlyArea.width)
    : 0;
}

function verticalCost(costlyArea: CostlyArea, top: number, bottom: number, x: number): number {
  return isInside(x, costlyArea.x, costlyArea.width)
    ? costlyArea.vertical * overlapLength(top, bottom, costlyArea.y, costlyArea.height)
    : 0;
}

/** The extra cost of the areas that these segments cross. */
export function costOf(segments: Rect[], costlyAreas: CostlyArea[]): number {
  let cost = 0;
  for (const { x, y, width, height } of segments) {
    for (const costlyArea of costlyAreas)
      cost += horizontalCost(costlyArea, x, x + width, y) + verticalCost(costlyArea, y, y + height, x);
  }
  return cost;
}

/**
 * The coordinates of the grid lines on one axis, in ascending order: the two ends and the edges of costly areas. A
 * cheapest path runs along such lines. If there are too many, those nearest to the two ends are kept.
 */
function linesOn(axis: 'x' | 'y', ends: [number, number], area: Rect, costlyAreas: CostlyArea[]): number[] {
  const size = axis === 'x' ? 'width' : 'height';
  const edges = costlyAreas.flatMap((costlyArea) => [costlyArea[axis], costlyArea[axis] + costlyArea[size]]);
  const distanceToEnds = (line: number): number => Math.min(Math.abs(line - ends[0]), Math.abs(line - ends[1]));
  const edgesInArea = edges.filter((line) => isInside(line, area[axis], area[size]));
  const nearestFirst = [...new Set([...ends, ...edgesInArea])].sort((a, b) => distanceToEnds(a) - distanceToEnds(b));
  return nearestFirst.slice(0, MAX_LINES).sort((a, b) => a - b);
}

/** The lines along which a path may run. A column is an index in `xs`, and a row is one in `ys`. */
interface Grid {
  xs: number[];
  ys: number[];
}

type Direction = 'horizontal' | 'vertical';

/** An array over the grid has two entries for each crossing: the horizontal one, then the vertical one. */
const indexIn = ({ xs }: Grid, column: number, row: number, direction: Direction): number =>
  2 * (row * xs.length + column) + (direction === 'vertical' ? 1 : 0);

/** The index of each line for which the gap up to the next line overlaps this range. */
function linesTouching(lines: number[], start: number, size: number): number[] {
  return [...lines.keys()].filter((index) => {
    const line = lines[index] ?? 0;
    const nextLine = lines[index + 1] ?? Infinity;
    return line < start + size && nextLine > start;
  });
}

/** The extra cost from each crossing to the next one on its right, and to the next one below it. */
function moveCosts(grid: Grid, costlyAreas: CostlyArea[]): Float64Array {
  const { xs, ys } = grid;
  const costs = new Float64Array(2 * xs.length * ys.length);

  function addCosts(costlyArea: CostlyArea, column: number, row: number): void {
    const x = xs[column] ?? 0;
    const y = ys[row] ?? 0;
    const right = indexIn(grid, column, row, 'horizontal');
    const down = indexIn(grid, column, row, 'vertical');
    costs[right] = (costs[right] ?? 0) + horizontalCost(costlyArea, x, xs[column + 1] ?? x, y);
    costs[down] = (costs[down] ?? 0) + verticalCost(costlyArea, y, ys[row + 1] ?? y, x);
  }

  for (const costlyArea of costlyAreas) {
    const columns = linesTouching(xs, costlyArea.x, costlyArea.width);
    for (const row of linesTouching(ys, costlyArea.y, costlyArea.height)) {
      for (const column of columns) addCosts(costlyArea, column, row);
    }
  }
  return costs;
}

/** The end of a path that the search has reached. */
interface SearchState extends Point {
  column: number;
  row: number;
  /** The direction of its last move. */
  direction: Direction;
  cost: number;
  /** The cost so far, plus a lower limit on the remaining cost. */
  estimate: number;
  previous?: SearchState;
}

const MOVES = [
  { right: 1, down: 0 },
  { right: 0, down: 1 },
  { right: 0, down: -1 },
  { right: -1, down: 0 },
];

function startingState({ x, y }: Point, { xs, ys }: Grid): SearchState {
  return { x, y, column: xs.indexOf(x), row: ys.indexOf(y), direction: 'horizontal', cost: 0, estimate: 0 };
}

function pathTo(last: SearchState): Point[] {
  const path: Point[] = [];
  for (let state: SearchState | undefined = last; state; state = state.previous) path.push({ x: state.x, y: state.y });
  return path.reverse();
}

/** Finds a path of horizontal and vertical segments within `area`, by A*. It starts and ends horizontally. */
export function cheapestPath(start: Point, end: Point, area: Rect, costlyAreas: CostlyArea[]): Point[] {
  const xs = linesOn('x', [start.x, end.x], area, costlyAreas);
  const ys = linesOn('y', [start.y, end.y], area, costlyAreas);
  const grid = { xs, ys };
  const costs = moveCosts(grid, costlyAreas);
  const lowestCosts = new Float64Array(costs.length).fill(Infinity);
  const first = startingState(start, grid);
  // The lowest estimate comes first. Of two equal ones, the path with the higher cost so far is nearer to the end.
  const queue = new Queue<SearchState>([first], (a, b) => a.estimate - b.estimate || b.cost - a.cost);

  /** Queues the move to a neighbouring crossing, unless a path that is as cheap has arrived there in that direction. */
  function tryMove(from: SearchState, column: number, row: number): void {
    const x = xs[column];
    const y = ys[row];
    if (x === undefined || y === undefined) return;
    const direction = row === from.row ? 'horizontal' : 'vertical';
    // A move's cost is stored at its upper or left end.
    const areaCost = costs[indexIn(grid, Math.min(column, from.column), Math.min(row, from.row), direction)] ?? 0;
    const length = Math.abs(x - from.x) + Math.abs(y - from.y);
    const remaining = Math.abs(end.x - x) + Math.abs(end.y - y);
    const turnsHere = direction !== from.direction;
    // A path that arrives vertically needs one more turn to enter the port.
    const turnsAtEnd = direction === 'vertical' && remaining === 0;
    const turns = Number(turnsHere) + Number(turnsAtEnd);
    const cost = from.cost + length + areaCost + turns * TURN_COST;

    const index = indexIn(grid, column, row, direction);
    if (cost >= (lowestCosts[index] ?? Infinity)) return;
    lowestCosts[index] = cost;
    queue.push({ x, y, column, row, direction, cost, estimate: cost + remaining, previous: from });
  }

  for (let current = queue.pop(); current; current = queue.pop()) {
    if (current.x === end.x && current.y === end.y) return pathTo(current);
    for (const { right, down } of MOVES) tryMove(current, current.column + right, current.row + down);
  }
  // This is not reached, since costly areas block nothing and the end is always on the grid.
  return [];
}

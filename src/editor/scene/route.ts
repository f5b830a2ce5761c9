import {
  boundsOf,
  CARD,
  centreOf,
  GROUP_PADDING,
  grow,
  overlaps,
  type Point,
  type Rect,
} from '../../workflow/geometry.ts';
import { type CostlyArea, cheapestPath, costOf } from './cheapest-path.ts';

export interface Route {
  /** SVG path data, arrowhead included. */
  path: string;
  /** Where it starts, turns and ends. Each segment is horizontal or vertical. */
  corners: Point[];
}

/** What a wire must keep clear of. */
export interface Surroundings {
  cardsIn(area: Rect): Rect[];
  groupsIn(area: Rect): Rect[];
  /** The segments of the wires that are already routed. */
  segmentsIn(area: Rect): Rect[];
  /** No card is further left, so a long wire can go around them all there. */
  leftmostX: number;
  /** Set for one of very many wires from or to one step: where it comes among them, from 0 (top) to 1 (bottom). */
  fractionDownManyWires?: number;
}

const PORT_RADIUS = 5;
/** The straight piece at either end, which holds the port and the arrowhead. */
const STRAIGHT_END_LENGTH = 10;
/** How far a wire keeps from a card, where there is room. */
const CLEARANCE = 18;
/** How far a wire keeps from another wire. */
const WIRE_GAP = 8;
/** The length of the strip in front of a card's incoming port, which wires to other cards avoid. */
const APPROACH_LENGTH = 2 * CLEARANCE;
/** A wire that comes this close to a card counts as crossing it. */
const CARD_MARGIN = { sides: STRAIGHT_END_LENGTH, topAndBottom: 2 };
const CORNER_RADIUS = 10;
const LABEL_WIDTH = 72;
/** How far around its ends to search for a route. The larger margin is tried only if the smaller one fails. */
const SEARCH_MARGINS = [120, 600];

/** Beyond these distances, up or down and to the left, a wire is routed with no search if it can be. */
const FAR = { vertical: 1500, back: 3000 };
const MAX_LINE_MOVES = 12;
/** SVG path data, relative to the tip. */
const ARROWHEAD = 'm-5 -4l5 4l-5 4';

/** What a pixel of wire costs in each place, on top of its length. */
const COST_PER_PIXEL = { card: 10_000, nearCard: 2, beforePort: 40, onWire: 1000, acrossWire: 20, onTitle: 300 };
/** Every route pays this much, because it begins and ends a few pixels inside the clearance of its own two cards. */
const UNAVOIDABLE_COST = 2 * (CLEARANCE - STRAIGHT_END_LENGTH) * COST_PER_PIXEL.nearCard;

const interpolate = (a: Point, b: Point, t: number): Point => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });
const formatPoint = ({ x, y }: Point): string => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

/** The rectangle with these two opposite corners. For a straight segment, it has no width or no height. */
const between = (a: Point, b: Point): Rect => ({
  x: Math.min(a.x, b.x),
  y: Math.min(a.y, b.y),
  width: Math.abs(a.x - b.x),
  height: Math.abs(a.y - b.y),
});

export const segmentsOf = ({ corners }: Pick<Route, 'corners'>): Rect[] =>
  corners.slice(1).map((corner, index) => between(corner, corners[index] ?? corner));

/** The areas in which a card makes a route cost more: the card itself, the space around it, and the way to its port. */
function costlyAreasOfCard(card: Rect, isTarget: boolean): CostlyArea[] {
  const approach = {
    x: card.x - APPROACH_LENGTH,
    y: card.y + CARD.head / 2 - WIRE_GAP,
    width: APPROACH_LENGTH,
    height: 2 * WIRE_GAP,
  };
  const costlyAreas = [
    {
      ...grow(card, CARD_MARGIN.sides, CARD_MARGIN.topAndBottom),
      horizontal: COST_PER_PIXEL.card,
      vertical: COST_PER_PIXEL.card,
    },
    { ...grow(card, CLEARANCE), horizontal: COST_PER_PIXEL.nearCard, vertical: COST_PER_PIXEL.nearCard },
  ];
  // A wire that heads for another card's port seems to end there.
  if (!isTarget) costlyAreas.push({ ...approach, horizontal: COST_PER_PIXEL.beforePort, vertical: 0 });
  return costlyAreas;
}

/** Wires should not run across the title at the top of a group. */
function costlyAreaOfTitle(group: Rect): CostlyArea {
  const titleArea = { ...grow(group, WIRE_GAP), height: WIRE_GAP + GROUP_PADDING.top };
  return { ...titleArea, horizontal: COST_PER_PIXEL.onTitle, vertical: COST_PER_PIXEL.onTitle };
}

/** Running along another wire costs far more than crossing it. */
function costlyAreaOfSegment(segment: Rect): CostlyArea {
  const area = grow(segment, WIRE_GAP);
  const isHorizontal = segment.height === 0;
  if (isHorizontal) return { ...area, horizontal: COST_PER_PIXEL.onWire, vertical: COST_PER_PIXEL.acrossWire };
  return { ...area, horizontal: COST_PER_PIXEL.acrossWire, vertical: COST_PER_PIXEL.onWire };
}

/** The areas in which a route costs more, because of cards, other wires and the titles of groups. */
function costlyAreasIn(area: Rect, target: Rect, { cardsIn, groupsIn, segmentsIn }: Surroundings): CostlyArea[] {
  const cardAreas = cardsIn(area).flatMap((card) => costlyAreasOfCard(card, card === target));
  return [...cardAreas, ...segmentsIn(area).map(costlyAreaOfSegment), ...groupsIn(area).map(costlyAreaOfTitle)];
}

/** Whether a search between these cards could take long, because very many others may lie between them. */
export const areFarApart = (source: Rect, target: Rect): boolean =>
  Math.abs(target.y - source.y) > FAR.vertical || source.x - target.x > FAR.back;

/**
 * Moves a straight line sideways until it is clear of cards and lies on no wire. Returns its new x if it moves left or
 * right, and its new y if it moves up or down.
 */
function moveUntilClear(
  line: Rect,
  direction: 'left' | 'right' | 'up' | 'down',
  { cardsIn, segmentsIn }: Surroundings,
): number {
  const axis = direction === 'left' || direction === 'right' ? 'x' : 'y';
  const isIncreasing = direction === 'right' || direction === 'down';
  const size = axis === 'x' ? 'width' : 'height';
  let place = line[axis];
  for (let move = 0; move < MAX_LINE_MOVES; move++) {
    const area = grow({ ...line, [axis]: place }, WIRE_GAP);
    const cards = cardsIn(area);
    // A segment with no extent along `axis` is parallel to the line. Segments that cross the line do not matter.
    const parallel = segmentsIn(area).filter((segment) => segment[size] === 0);
    if (cards.length + parallel.length === 0) break;
    // The line lands one `WIRE_GAP` past the obstacles, so the cards are grown by the rest of their clearance.
    const obstacles = boundsOf([...cards.map((card) => grow(card, CLEARANCE - WIRE_GAP)), ...parallel]);
    place = isIncreasing ? obstacles[axis] + obstacles[size] + WIRE_GAP : obstacles[axis] - WIRE_GAP;
  }
  return place;
}

/** Routes for a long wire that need no search: along the gap under its source, and then directly or around the left. */
function* routesAlongGaps(start: Point, end: Point, surroundings: Surroundings): Iterable<Point[]> {
  const horizontal = (from: number, to: number, y: number): Rect => between({ x: from, y }, { x: to, y });
  const vertical = (x: number, from: number, to: number): Rect => between({ x, y: from }, { x, y: to });
  const leftEdge = surroundings.leftmostX - 2 * CLEARANCE;
  const entryFrom = (y: number): Point[] => [{ x: end.x - WIRE_GAP, y }, { x: end.x - WIRE_GAP, y: end.y }, end];

  // Both routes first go down from the port, to a free line under the source.
  const underY = moveUntilClear(horizontal(start.x, leftEdge, start.y + 2 * WIRE_GAP), 'down', surroundings);
  const exitX = moveUntilClear(vertical(start.x + WIRE_GAP, start.y, underY), 'right', surroundings);
  const exit = [start, { x: exitX, y: start.y }, { x: exitX, y: underY }];

  // The first follows that line to the target, so it is tried only if the target is not far above or below it.
  if (Math.abs(end.y - underY) < FAR.vertical) yield [...exit, ...entryFrom(underY)];

  // The second runs along the left of the flow, and comes back on a free line over the target.
  const overY = moveUntilClear(horizontal(leftEdge, end.x, end.y - 2 * WIRE_GAP), 'up', surroundings);
  const leftX = moveUntilClear(vertical(leftEdge, underY, overY), 'left', surroundings);
  yield [...exit, { x: leftX, y: underY }, { x: leftX, y: overY }, ...entryFrom(overY)];
}

/** Spreads the vertical segments of very many wires over the gap between two cards, so that they do not cross. */
function turningXAmongManyWires(start: Point, end: Point, fractionDownManyWires: number): number {
  const firstX = start.x + WIRE_GAP;
  // The spread is as wide as the gap, less each card's clearance. If that leaves nothing, every wire turns at `firstX`.
  const spreadWidth = Math.max(0, end.x - start.x - 2 * CLEARANCE);
  // Of the wires that go down, the one from the lowest port must turn first. For wires that go up, it is the highest.
  const fractionOfWidth = end.y > start.y ? 1 - fractionDownManyWires : fractionDownManyWires;
  return Math.round(firstX + spreadWidth * fractionOfWidth);
}

/** What a route costs for coming near cards, wires and titles. Its length does not count. */
function obstacleCostOf(corners: Point[], target: Rect, surroundings: Surroundings): number {
  let cost = 0;
  for (const segment of segmentsOf({ corners })) {
    // A horizontal segment must also avoid the strip in front of each card's port, which reaches further out.
    const isHorizontal = segment.width > 0;
    const nearby = grow(segment, isHorizontal ? APPROACH_LENGTH : CLEARANCE, CLEARANCE);
    cost += costOf([segment], costlyAreasIn(nearby, target, surroundings));
  }
  return cost;
}

function crossesNoCard(corners: Point[], { cardsIn }: Surroundings): boolean {
  // A route begins and ends right on the margin of its own cards. With one pixel less, it is clear of that margin.
  const withMargin = (segment: Rect): Rect => grow(segment, CARD_MARGIN.sides - 1, CARD_MARGIN.topAndBottom - 1);
  return segmentsOf({ corners }).every((segment) => cardsIn(withMargin(segment)).length === 0);
}

/** A route to the right with one vertical segment. Returns undefined if something is in its way. */
function routeWithOneVertical(start: Point, end: Point, target: Rect, surroundings: Surroundings): Point[] | undefined {
  const { fractionDownManyWires } = surroundings;
  const turningAt = (x: number): Point[] => [start, { x, y: start.y }, { x, y: end.y }, end];
  if (fractionDownManyWires !== undefined) {
    const spreadOut = turningAt(turningXAmongManyWires(start, end, fractionDownManyWires));
    // Very many wires from or to one step cannot keep clear of each other, so only cards count as obstacles.
    if (crossesNoCard(spreadOut, surroundings)) return spreadOut;
  }
  const halfway = turningAt(Math.round((start.x + end.x) / 2));
  return obstacleCostOf(halfway, target, surroundings) <= UNAVOIDABLE_COST ? halfway : undefined;
}

/** Tries the routes that need no search. Returns undefined if none is good enough. */
function simpleRoute(
  start: Point,
  end: Point,
  source: Rect,
  target: Rect,
  surroundings: Surroundings,
): Point[] | undefined {
  const goesRight = start.x <= end.x;
  const direct = goesRight && routeWithOneVertical(start, end, target, surroundings);
  if (direct) return direct;
  // Between cards that are close together, a search is quick and gives a better route than the ones below.
  if (!areFarApart(source, target)) return undefined;
  for (const corners of routesAlongGaps(start, end, surroundings)) {
    if (crossesNoCard(corners, surroundings)) return corners;
  }
  return undefined;
}

/** Searches near the two cards first, and in a wider area if the best route there still crosses a card. */
function searchedRoute(start: Point, end: Point, source: Rect, target: Rect, surroundings: Surroundings): Point[] {
  let corners: Point[] = [];
  for (const margin of SEARCH_MARGINS) {
    const area = grow(boundsOf([source, target]), margin);
    const costlyAreas = costlyAreasIn(area, target, surroundings);
    corners = cheapestPath(start, end, area, costlyAreas);
    if (costOf(segmentsOf({ corners }), costlyAreas) < COST_PER_PIXEL.card) break;
  }
  return corners;
}

function surroundingsOfPair(source: Rect, target: Rect): Surroundings {
  return {
    cardsIn: (area) => [source, target].filter((card) => overlaps(card, area)),
    groupsIn: () => [],
    segmentsIn: () => [],
    leftmostX: Math.min(source.x, target.x),
  };
}

/**
 * Finds a short route with few turns. Where possible, it crosses no card and overlaps no other wire. `portOffset` is
 * how far the port is below the top of `source`. Without `given`, the route avoids only its own two cards.
 */
export function routeWire(source: Rect, portOffset: number, target: Rect, given?: Surroundings): Route {
  // `from` and `to` are the two ports. The route is chosen between `start` and `end`, one straight stub away from them.
  const from = { x: source.x + source.width, y: source.y + portOffset };
  const to = { x: target.x, y: target.y + CARD.head / 2 };
  const start = { ...from, x: from.x + STRAIGHT_END_LENGTH };
  const end = { ...to, x: to.x - STRAIGHT_END_LENGTH };
  const hasNoRoomForStubs = to.x > from.x && start.x > end.x;
  if (hasNoRoomForStubs) {
    const x = Math.round((from.x + to.x) / 2);
    return toRoute([from, { ...from, x }, { ...to, x }, to]);
  }
  const surroundings = given ?? surroundingsOfPair(source, target);
  const corners =
    simpleRoute(start, end, source, target, surroundings) ?? searchedRoute(start, end, source, target, surroundings);
  return toRoute([from, ...corners, to]);
}

/** Drops the points that repeat, and those in the middle of a straight line. */
function cornersAmong(points: Point[]): Point[] {
  const distinct = points.filter((point, index) => {
    const previous = points[index - 1];
    return !previous || distance(point, previous) > 0;
  });
  return distinct.filter(({ x, y }, index) => {
    const [previous, next] = [distinct[index - 1], distinct[index + 1]];
    if (!previous || !next) return true;
    const isStraight = (previous.x === x && next.x === x) || (previous.y === y && next.y === y);
    return !isStraight;
  });
}

/** Draws a line through the points, with rounded corners and an arrowhead. */
function toRoute(points: Point[]): Route {
  const corners = cornersAmong(points);
  const commands = corners.map((corner, index) => {
    const [previous, next] = [corners[index - 1], corners[index + 1]];
    if (!previous) return `M${formatPoint(corner)}`;
    // The line stops at the edge of the target's port, so that the port does not cover the arrowhead.
    if (!next) return `L${formatPoint({ ...corner, x: corner.x - PORT_RADIUS })}${ARROWHEAD}`;
    // The curve begins and ends one radius from the corner, or halfway along a shorter segment.
    const towards = (other: Point): Point =>
      interpolate(corner, other, Math.min(0.5, CORNER_RADIUS / distance(corner, other)));
    return `L${formatPoint(towards(previous))}Q${formatPoint(corner)} ${formatPoint(towards(next))}`;
  });
  return { path: commands.join(''), corners };
}

/** A label goes on the longest horizontal segment. If that is too short, it goes on a vertical one, or above the cards. */
export function labelPositionOf(route: Route): Point {
  const longest = (size: 'width' | 'height'): Rect =>
    segmentsOf(route).reduce((best, other) => (other[size] > best[size] ? other : best));
  const [horizontal, vertical] = [longest('width'), longest('height')];
  if (horizontal.width >= LABEL_WIDTH) return centreOf(horizontal);
  // A vertical segment has a horizontal one on each side, so the cards are about two horizontal segments apart.
  const hasRoomBetweenCards = 2 * horizontal.width >= LABEL_WIDTH;
  const isStraightWire = vertical.height === 0;
  if (hasRoomBetweenCards && !isStraightWire) return centreOf(vertical);
  // A wire enters a card halfway down the card's head.
  const topOfCard = horizontal.y - CARD.head / 2;
  return { x: centreOf(horizontal).x, y: topOfCard - CLEARANCE };
}

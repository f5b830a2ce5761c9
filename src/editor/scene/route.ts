import { boundsOf, CARD, GROUP_PADDING, grow, type Point, type Rect } from '../../workflow/geometry.ts';
import { cheapestPath, costOf, type Zone } from './cheapest-path.ts';

export interface Route {
  /** SVG path data, arrowhead included. */
  path: string;
  /** Where it starts, turns and ends. Each segment is horizontal or vertical. */
  corners: Point[];
}

/** Lists what a wire must keep clear of in an area. `segments` belong to the wires that are already routed. */
export type Surroundings = (area: Rect) => { cards: Rect[]; groups?: Rect[]; segments?: Rect[] };

const PORT_RADIUS = 5;
/** The straight piece at either end, which holds the port and the arrowhead. */
const STUB = 10;
const CLEARANCE = 18;
const WIRE_GAP = 8;
const CORNER_RADIUS = 10;
const LABEL_WIDTH = 72;
/** How far around its ends to search for a route. The larger margin is tried only if the smaller one fails. */
const SEARCH_MARGINS = [120, 600];

/** What a pixel of wire costs in each place, on top of its length. */
const COST = { card: 10_000, nearCard: 2, beforePort: 40, onWire: 1000, acrossWire: 20, onTitle: 100 };

const interpolate = (a: Point, b: Point, t: number): Point => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });
const formatPoint = ({ x, y }: Point): string => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

export const segmentsOf = ({ corners }: Pick<Route, 'corners'>): Rect[] =>
  corners
    .slice(1)
    .map((corner, index) =>
      boundsOf([corner, corners[index] ?? corner].map((end) => ({ ...end, width: 0, height: 0 }))),
    );

function zonesOfCard(card: Rect, isTarget: boolean): Zone[] {
  const approach = {
    x: card.x - 2 * CLEARANCE,
    y: card.y + CARD.head / 2 - WIRE_GAP,
    width: 2 * CLEARANCE,
    height: 2 * WIRE_GAP,
  };
  return [
    { ...grow(card, STUB, 2), horizontal: COST.card, vertical: COST.card },
    { ...grow(card, CLEARANCE), horizontal: COST.nearCard, vertical: COST.nearCard },
    // A wire that heads for another card's port seems to end there.
    ...(isTarget ? [] : [{ ...approach, horizontal: COST.beforePort, vertical: 0 }]),
  ];
}

const zoneOfTitle = (group: Rect): Zone => ({
  ...grow(group, WIRE_GAP),
  height: GROUP_PADDING.top - CLEARANCE + WIRE_GAP,
  horizontal: COST.onTitle,
  vertical: COST.onTitle,
});

function zoneOfSegment(segment: Rect): Zone {
  const [horizontal, vertical] = segment.height === 0 ? [COST.onWire, COST.acrossWire] : [COST.acrossWire, COST.onWire];
  return { ...grow(segment, WIRE_GAP), horizontal, vertical };
}

/** Finds a short route with few turns. Where possible, it crosses no card and overlaps no other wire. By default, it knows only its own two cards. */
export function routeWire(
  source: Rect,
  portOffset: number,
  target: Rect,
  surroundings: Surroundings = () => ({ cards: [source, target] }),
): Route {
  const from = { x: source.x + source.width, y: source.y + portOffset };
  const to = { x: target.x, y: target.y + CARD.head / 2 };
  const [start, end] = [
    { ...from, x: from.x + STUB },
    { ...to, x: to.x - STUB },
  ];
  const middle = Math.round((from.x + to.x) / 2);
  let points = [start, { ...from, x: middle }, { ...to, x: middle }, end];
  const isAhead = to.x > from.x;
  if (isAhead && start.x > end.x) return toRoute([from, ...points.slice(1, 3), to]);

  for (const [attempt, margin] of SEARCH_MARGINS.entries()) {
    const area = grow(boundsOf([source, target]), margin);
    const { cards, groups = [], segments = [] } = surroundings(area);
    const zones = cards.flatMap((card) => zonesOfCard(card, card === target));
    zones.push(...segments.map(zoneOfSegment), ...groups.map(zoneOfTitle));
    // Every wire pays for crossing the clearance of its own two cards. If the direct route pays no more, keep it.
    const lowestCost = 2 * (CLEARANCE - STUB) * COST.nearCard;
    if (attempt === 0 && isAhead && costOf(segmentsOf({ corners: points }), zones) <= lowestCost) break;
    points = cheapestPath(start, end, area, zones);
    if (costOf(segmentsOf({ corners: points }), zones) < COST.card) break;
  }
  return toRoute([from, ...points, to]);
}

function toRoute(points: Point[]): Route {
  const distinct = points.filter((point, index) => index === 0 || distance(point, points[index - 1] ?? point) > 0);
  const corners = distinct.filter(({ x, y }, index) => {
    const [previous, next] = [distinct[index - 1], distinct[index + 1]];
    if (!previous || !next) return true;
    const isStraight = (previous.x === x && next.x === x) || (previous.y === y && next.y === y);
    return !isStraight;
  });
  const commands = corners.map((corner, index) => {
    const [previous, next] = [corners[index - 1], corners[index + 1]];
    if (!previous) return `M${formatPoint(corner)}`;
    if (!next) return `L${formatPoint({ ...corner, x: corner.x - PORT_RADIUS })}m-5 -4l5 4l-5 4`;
    const towards = (other: Point): Point =>
      interpolate(corner, other, Math.min(0.5, CORNER_RADIUS / distance(corner, other)));
    return `L${formatPoint(towards(previous))}Q${formatPoint(corner)} ${formatPoint(towards(next))}`;
  });
  return { path: commands.join(''), corners };
}

/** A label goes on the longest horizontal segment, or above the cards if that segment is too short. */
export function labelPositionOf(route: Route): Point {
  const { x, y, width } = segmentsOf(route).reduce((longest, other) => (other.width > longest.width ? other : longest));
  return { x: x + width / 2, y: width < LABEL_WIDTH ? y - CARD.head / 2 - CLEARANCE : y };
}

import { boundsOf, CARD, GROUP_PADDING, grow, overlaps, type Point, type Rect } from '../../workflow/geometry.ts';
import { cheapestPath, costOf, type Zone } from './cheapest-path.ts';
import type { RectIndex } from './rect-index.ts';

export interface Route {
  /** SVG path data, arrowhead included. */
  path: string;
  /** Where it starts, turns and ends. Each stretch between two is level or upright. */
  corners: Point[];
}

/** What a wire must keep clear of. */
export interface Surroundings {
  cards: RectIndex;
  groups?: RectIndex;
  /** The wires so far that it must not lie on. */
  wires: Route[];
}

const PORT_RADIUS = 5;
/** The straight piece at either end, which holds the port and the arrowhead. */
const STUB = 10;
const CLEARANCE = 18;
const LANE = 8;
const CORNER = 10;
const LABEL_WIDTH = 72;
/** How far around its ends a wire looks for a way, tried in turn. */
const REACHES = [120, 600];

/** What a pixel of wire costs in each place, on top of its length. */
const COST = { card: 10_000, nearCard: 2, beforePort: 40, onWire: 1000, acrossWire: 20, alongTitle: 2 };

const between = (a: Point, b: Point, t: number): Point => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });
const at = ({ x, y }: Point): string => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
const distance = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y);

export const stretchesOf = ({ corners }: Pick<Route, 'corners'>): Rect[] =>
  corners
    .slice(1)
    .map((corner, index) =>
      boundsOf([corner, corners[index] ?? corner].map((end) => ({ ...end, width: 0, height: 0 }))),
    );

function zonesOfCard(card: Rect, isTarget: boolean): Zone[] {
  const approach = {
    x: card.x - 2 * CLEARANCE,
    y: card.y + CARD.head / 2 - LANE,
    width: 2 * CLEARANCE,
    height: 2 * LANE,
  };
  return [
    { ...grow(card, STUB, 2), level: COST.card, upright: COST.card },
    { ...grow(card, CLEARANCE), level: COST.nearCard, upright: COST.nearCard },
    // A wire that heads for another card's port seems to end there.
    ...(isTarget ? [] : [{ ...approach, level: COST.beforePort, upright: 0 }]),
  ];
}

const zoneOfTitle = (group: Rect): Zone => ({
  ...group,
  y: group.y - LANE,
  height: GROUP_PADDING.top - CLEARANCE + LANE,
  level: COST.alongTitle,
  upright: 0,
});

function zoneOfStretch(stretch: Rect): Zone {
  const [level, upright] = stretch.height === 0 ? [COST.onWire, COST.acrossWire] : [COST.acrossWire, COST.onWire];
  return { ...grow(stretch, LANE), level, upright };
}

/** The shortest way with few turns that passes through no card and lies on no other wire, as far as there is one. */
export function routeWire(
  source: Rect,
  portOffset: number,
  target: Rect,
  { cards, groups, wires }: Surroundings,
): Route {
  const from = { x: source.x + source.width, y: source.y + portOffset };
  const to = { x: target.x, y: target.y + CARD.head / 2 };
  const [start, end] = [
    { ...from, x: from.x + STUB },
    { ...to, x: to.x - STUB },
  ];
  const middle = Math.round((from.x + to.x) / 2);
  let way = [start, { ...from, x: middle }, { ...to, x: middle }, end];
  const isAhead = to.x > from.x;
  if (isAhead && start.x > end.x) return drawn([from, ...way.slice(1, 3), to]);

  for (const [attempt, reach] of REACHES.entries()) {
    const area = grow(boundsOf([source, target]), reach);
    const stretches = wires.flatMap((wire) => {
      // Wires from one port cannot help setting out together.
      const all = stretchesOf(wire).slice(wire.corners.some((corner) => distance(corner, from) === 0) ? 1 : 0);
      return all.filter((stretch) => overlaps(stretch, area));
    });
    const zones = [...new Set(cards(area))].flatMap((card) => zonesOfCard(card, card === target));
    zones.push(...stretches.map(zoneOfStretch), ...[...new Set(groups?.(area))].map(zoneOfTitle));
    // Leaving and entering its own cards' clearance is the least that any wire pays.
    if (
      attempt === 0 &&
      isAhead &&
      costOf(stretchesOf({ corners: way }), zones) <= 2 * (CLEARANCE - STUB) * COST.nearCard
    )
      break;
    way = cheapestPath(start, end, area, zones);
    if (costOf(stretchesOf({ corners: way }), zones) < COST.card) break;
  }
  return drawn([from, ...way, to]);
}

function drawn(points: Point[]): Route {
  const distinct = points.filter((point, index) => index === 0 || distance(point, points[index - 1] ?? point) > 0);
  const corners = distinct.filter(({ x, y }, index) => {
    const [previous, next] = [distinct[index - 1], distinct[index + 1]];
    return !(previous && next && ((previous.x === x && next.x === x) || (previous.y === y && next.y === y)));
  });
  const commands = corners.map((corner, index) => {
    const [previous, next] = [corners[index - 1], corners[index + 1]];
    if (!previous) return `M${at(corner)}`;
    if (!next) return `L${at({ ...corner, x: corner.x - PORT_RADIUS })}m-5 -4l5 4l-5 4`;
    const towards = (other: Point): Point => between(corner, other, Math.min(0.5, CORNER / distance(corner, other)));
    return `L${at(towards(previous))}Q${at(corner)} ${at(towards(next))}`;
  });
  return { path: commands.join(''), corners };
}

/** Where a wire's words go: on its longest level stretch, or above the cards if that is too short for them. */
export function labelSpotOf(route: Route): Point {
  const { x, y, width } = stretchesOf(route).reduce((longest, other) =>
    other.width > longest.width ? other : longest,
  );
  return { x: x + width / 2, y: width < LABEL_WIDTH ? y - CARD.head / 2 - CLEARANCE : y };
}

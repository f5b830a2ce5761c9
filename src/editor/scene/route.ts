import { boundsOf, CARD, contains, type Point, type Rect } from '../../workflow/geometry.ts';
import type { RectIndex } from './rect-index.ts';

export interface Route {
  /** SVG path data, arrowhead included. */
  path: string;
  /** Points along the wire, for hit tests. */
  points: Point[];
}

const STUB = 16;
const CLEARANCE = 14;
const CORNER = 10;
const SAMPLES = 24;
const PORT_RADIUS = 5;

const pointRect = ({ x, y }: Point): Rect => ({ x, y, width: 0, height: 0 });
const between = (a: Point, b: Point, t: number): Point => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });
const at = ({ x, y }: Point): string => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
const arrowhead = (tip: Point): string => `M${at(tip)}m-5 -4l5 4l-5 4`;

/** A curve where the way ahead is clear; else, and for every loop, a detour around the cards. */
export function routeWire(source: Rect, portOffset: number, target: Rect, obstacles: RectIndex): Route {
  const from = { x: source.x + source.width, y: source.y + portOffset };
  const to = { x: target.x - PORT_RADIUS, y: target.y + CARD.head / 2 };
  if (to.x > from.x) {
    const curved = curve(from, to);
    const inner = curved.points.slice(1, -1);
    const near = obstacles(boundsOf([pointRect(from), pointRect(to)]));
    const blocked = near.some((rect) => inner.some((point) => contains(rect, point)));
    if (!blocked || to.x - from.x < 3 * STUB) return curved;
  }
  // Each port gets a lane of its own, so that two detours from one card stay apart.
  const lane =
    Math.max(0, Math.round((source.height - portOffset) / CARD.port) - 1) * 6 * Number(portOffset > CARD.head);
  const [outX, inX] = [from.x + STUB + lane, to.x - STUB];
  const y = channel(source, target, { x: Math.min(outX, inX), width: Math.abs(outX - inX) }, lane, obstacles);
  return rounded([from, { x: outX, y: from.y }, { x: outX, y }, { x: inX, y }, { x: inX, y: to.y }, to], to);
}

function curve(from: Point, to: Point): Route {
  const pull = Math.max(STUB, (to.x - from.x) / 2);
  const [first, second] = [
    { x: from.x + pull, y: from.y },
    { x: to.x - pull, y: to.y },
  ];
  const points = Array.from({ length: SAMPLES + 1 }, (_, index) => {
    const t = index / SAMPLES;
    const middle = between(first, second, t);
    return between(between(between(from, first, t), middle, t), between(middle, between(second, to, t), t), t);
  });
  return { path: `M${at(from)}C${at(first)} ${at(second)} ${at(to)}${arrowhead(to)}`, points };
}

/** The height at which a detour can cross: between the two cards if there is room, else below what is in the way. */
function channel(
  source: Rect,
  target: Rect,
  span: Pick<Rect, 'x' | 'width'>,
  lane: number,
  obstacles: RectIndex,
): number {
  const [upper, lower] = source.y < target.y ? [source, target] : [target, source];
  const gap = lower.y - upper.y - upper.height;
  const margin = gap > CLEARANCE ? Math.min(CLEARANCE, gap / 2 - 1) : CLEARANCE;
  let y =
    gap > CLEARANCE
      ? upper.y + upper.height + Math.min(gap / 2, 2 * CLEARANCE + lane)
      : Math.max(source.y + source.height, target.y + target.height) + 1.5 * CLEARANCE + lane;
  for (let attempt = 0; attempt < 12; attempt++) {
    const inTheWay = obstacles({ ...span, y: y - margin, height: 2 * margin });
    if (inTheWay.length === 0) break;
    const { y: top, height } = boundsOf(inTheWay);
    y = top + height + CLEARANCE + 1 + lane;
  }
  return y;
}

function rounded(corners: Point[], tip: Point): Route {
  let path = '';
  const points: Point[] = [];
  corners.forEach((corner, index) => {
    const [previous, next] = [corners[index - 1], corners[index + 1]];
    const towards = (other: Point): Point =>
      between(corner, other, Math.min(0.5, CORNER / Math.hypot(other.x - corner.x, other.y - corner.y)));
    if (!previous) path += `M${at(corner)}`;
    else path += next ? `L${at(towards(previous))}Q${at(corner)} ${at(towards(next))}` : `L${at(corner)}`;
    for (let sample = 0; next && sample < SAMPLES; sample++) points.push(between(corner, next, sample / SAMPLES));
  });
  return { path: path + arrowhead(tip), points };
}

/** Where a loop's bound is written, and how. */
export const middleOf = ({ points }: Route): Point | undefined => points[points.length >> 1];
export const boundText = (maxIterations: number): string => `at most ${maxIterations}×`;

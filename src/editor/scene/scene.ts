import type { Connection, Flow } from '../../workflow/document.ts';
import { boundsOf, CARD, overlaps, portOffset, type Rect, rectOf, sizeOf } from '../../workflow/geometry.ts';
import { placed } from '../../workflow/layout.ts';
import { isDecor, isGroup, portsOf, takesInput, type WorkflowNode } from '../../workflow/node.ts';
import { RectIndex } from '../../workflow/rect-index.ts';
import { type Route, routeWire, type Surroundings, segmentsOf } from './route.ts';

export interface Box {
  id: string;
  /** The node when the scene was built. Its size and ports are current, but its text may be out of date. */
  node: WorkflowNode;
  rect: Rect;
}

export interface Link {
  wire: Connection;
  from: Box;
  to: Box;
  /** The port that it is drawn from: the first, if the wire names one that does not exist. */
  port: string;
  route?: Route;
}

/** The geometry of a flow. Typing does not change it, so typing redraws only one card. */
export interface Scene {
  boxes: ReadonlyMap<string, Box>;
  links: Link[];
  bounds: Rect;
  boxIndex: RectIndex<Box>;
  /** Each link, under the rectangle around its two cards. */
  linkIndex: RectIndex<{ rect: Rect; link: Link }>;
  /** The segments of the links that have a route so far. */
  routed: RectIndex<{ rect: Rect; link: Link; isFirst: boolean }>;
}

/** Forward wires are routed first, then loops. A wire to a later row has the most choice, so it goes around the others. */
function routingTurnOf({ from, to }: Link): number {
  if (to.rect.x > from.rect.x) return 0;
  return to.rect.y > from.rect.y ? 2 : 1;
}

function buildScene(flow: Flow): Scene {
  const boxes = new Map<string, Box>();
  for (const node of flow.nodes) boxes.set(node.id, { id: node.id, node, rect: rectOf(flow, node) });
  const links: Link[] = [];
  for (const wire of flow.connections) {
    const [from, to] = [boxes.get(wire.from), boxes.get(wire.to)];
    const ports = from ? portsOf(from.node) : [];
    const port = ports.find(({ id }) => id === wire.fromPort) ?? ports[0];
    if (from && to && port && takesInput(to.node)) links.push({ wire, from, to, port: port.id });
  }
  links.sort((a, b) => routingTurnOf(a) - routingTurnOf(b));
  const all = [...boxes.values()];
  const cards = all.filter(({ node }) => !isDecor(node));
  const cardRects = cards.map(({ rect }) => rect);
  narrowCrowdedCards(cardRects);
  return {
    boxes,
    links,
    bounds: boundsOf(all.map(({ rect }) => rect)),
    boxIndex: new RectIndex(all),
    linkIndex: new RectIndex(links.map((link) => ({ link, rect: boundsOf([link.from.rect, link.to.rect]) }))),
    routed: new RectIndex(),
  };
}

export const portKey = (node: WorkflowNode): string =>
  portsOf(node)
    .map(({ id }) => id)
    .join('\n');

function sameShape(a: WorkflowNode, b: WorkflowNode | undefined): boolean {
  if (a === b) return true;
  const samePlacement =
    a.id === b?.id &&
    a.type === b.type &&
    a.position === b.position &&
    a.parentId === b.parentId &&
    a.style === b.style;
  return samePlacement && portKey(a) === portKey(b) && sizeOf(a).height === sizeOf(b).height;
}

let latest: { flow: Flow; scene: Scene } | undefined;

export function sceneOf(flow: Flow): Scene {
  if (latest?.flow === flow) return latest.scene;
  const { nodes, connections } = latest?.flow ?? {};
  const unchanged =
    connections === flow.connections &&
    nodes?.length === flow.nodes.length &&
    flow.nodes.every((node, index) => sameShape(node, nodes[index]));
  latest = { flow, scene: latest && unchanged ? latest.scene : buildScene(placed(flow)) };
  return latest.scene;
}

function surroundingsOf({ boxIndex, routed }: Scene, link: Link): Surroundings {
  // Wires to the same step may merge, unless one has a label, which would then seem to apply to both.
  const mayMerge = (other: Link): boolean => other.to === link.to && !wireLabel(other.wire) && !wireLabel(link.wire);
  // Wires from the same port have to share their first segment.
  const sharesPort = (other: Link): boolean => other.from === link.from && other.port === link.port;
  return (area) => {
    const boxes = boxIndex.within(area);
    const segments = routed
      .within(area)
      .filter(({ link: other, isFirst }) => !mayMerge(other) && !(isFirst && sharesPort(other)));
    return {
      cards: rectsOf(boxes.filter(({ node }) => !isDecor(node))),
      groups: rectsOf(boxes.filter(({ node }) => isGroup(node))),
      segments: rectsOf(segments),
    };
  };
}

const rectsOf = (items: { rect: Rect }[]): Rect[] => items.map(({ rect }) => rect);

/** Routed on first use, since most wires of a large flow are never on screen. */
export function routeOf(scene: Scene, link: Link): Route {
  if (link.route) return link.route;
  const { from, port, to } = link;
  link.route = routeWire(from.rect, portOffset(from.node, port), to.rect, surroundingsOf(scene, link));
  for (const [index, rect] of segmentsOf(link.route).entries()) scene.routed.add({ rect, link, isFirst: index === 0 });
  return link.route;
}

export function wireLabel({ maxIterations, whenExhausted }: Connection): string | undefined {
  if (whenExhausted) return 'at the limit';
  return maxIterations === undefined ? undefined : `at most ${maxIterations}×`;
}

const MIN_GAP = 32;
const MIN_CARD_WIDTH = 140;
// Every pair is compared. Crowded files come from an editor that stopped at 100 nodes.
const MAX_CARDS = 200;

/**
 * Older files were laid out for narrower cards. A card that would run under its neighbour is drawn narrower, so that
 * the file looks right with the positions that it has.
 */
function narrowCrowdedCards(cards: Rect[]): void {
  if (cards.length > MAX_CARDS) return;
  for (const card of cards) {
    for (const other of cards) {
      const room = other.x - card.x - MIN_GAP;
      const isInSameRow = overlaps(card, { ...other, x: card.x }, CARD.head);
      if (isInSameRow && room >= MIN_CARD_WIDTH && room < card.width) card.width = room;
    }
  }
}

import type { Connection, Flow } from '../../workflow/document.ts';
import { boundsOf, portOffsetsOf, type Rect, rectOf, sizeOf } from '../../workflow/geometry.ts';
import { buildGraph, type Graph } from '../../workflow/graph/graph.ts';
import { runningOrder } from '../../workflow/graph/order.ts';
import { laidOut, placed } from '../../workflow/layout.ts';
import { isDecor, isGroup, loopOf, portsOf, takesInput, type WorkflowNode } from '../../workflow/node.ts';
import { RectIndex } from '../../workflow/rect-index.ts';
import { groupBy, mapKeeping } from '../../workflow/values.ts';
import { cardTitle } from './card-title.ts';
import { narrowCrowdedCards } from './crowded-cards.ts';
import { areFarApart, type Route, routeWire, type Surroundings, segmentsOf } from './route.ts';

/** A node with its place on the canvas. */
export interface Box {
  id: string;
  /** Its place in the file. Later cards are drawn over earlier ones. */
  index: number;
  /** The node when the scene was built. Its size and ports are current, but its text may be out of date. */
  node: WorkflowNode;
  rect: Rect;
}

/** A wire with the boxes that it joins. */
export interface Link {
  wire: Connection;
  from: Box;
  to: Box;
  /** The port that it is drawn from: the first, if the wire names one that does not exist. */
  port: string;
  portOffset: number;
  /** It returns to an earlier step. */
  isLoop: boolean;
  fractionDownManyWires?: Surroundings['fractionDownManyWires'];
  route?: Route;
}

interface Segment {
  rect: Rect;
  link: Link;
  isFirst: boolean;
}

/** The geometry of a flow. Typing does not change it, so typing redraws only one card. */
export interface Scene {
  boxes: ReadonlyMap<string, Box>;
  links: Link[];
  /** The links that lead to each box. */
  arrivals: ReadonlyMap<Box, Link[]>;
  bounds: Rect;
  /** The flow as if no step were disabled. */
  graph: Graph;
  hasForEach: boolean;
  boxIndex: RectIndex<Box>;
  /** Each link, under the area in which it runs. */
  linkIndex: RectIndex<{ rect: Rect; link: Link }>;
  /** The segments of the links that have a route so far. */
  routed: RectIndex<Segment>;
}

/** With this many wires from or to one step, searching for each route would take too long. */
const MANY_WIRES = 16;
const HALFWAY_DOWN = 0.5;

const rectsOf = (items: { rect: Rect }[]): Rect[] => items.map(({ rect }) => rect);

/**
 * A wire with a lower rank is routed earlier. Wires that go to the right come first, then those that go back. Wires
 * that go back to a lower row come last, because they have the most room to go around the others.
 */
function routingRankOf({ from, to }: Link): number {
  const goesForward = to.rect.x > from.rect.x;
  if (goesForward) return 0;
  const goesToLaterRow = to.rect.y > from.rect.y;
  return goesToLaterRow ? 2 : 1;
}

export const inRoutingOrder = (a: Link, b: Link): number => routingRankOf(a) - routingRankOf(b);

/** The area in which a wire runs, apart from small detours. A long wire may go around the left of the flow. */
function areaOfLink({ from, to }: Link, bounds: Rect): Rect {
  const rects = [from.rect, to.rect];
  if (areFarApart(from.rect, to.rect)) rects.push({ ...to.rect, x: bounds.x });
  return boundsOf(rects);
}

/** Leaves out the wires that cannot be drawn, because one end has no port. */
function linksFrom(from: Box, wires: Connection[], boxes: Scene['boxes'], loops: ReadonlySet<Connection>): Link[] {
  const offsets = portOffsetsOf(from.node);
  const [firstPort] = offsets.keys();
  return wires.flatMap((wire) => {
    const to = boxes.get(wire.to);
    // A wire that names a port which does not exist is still drawn, from the first port.
    const port = offsets.has(wire.fromPort) ? wire.fromPort : firstPort;
    if (!to || port === undefined || !takesInput(to.node)) return [];
    const portOffset = offsets.get(port) ?? 0;
    const fractionDownManyWires = offsets.size >= MANY_WIRES ? portOffset / from.rect.height : undefined;
    return { wire, from, to, port, portOffset, fractionDownManyWires, isLoop: loops.has(wire) };
  });
}

function linksOf(flow: Flow, boxes: Scene['boxes'], graph: Graph): Link[] {
  const loops = new Set([...runningOrder(graph).loops].map(({ connection }) => connection));
  const wiresBySource = groupBy(flow.connections, ({ from }) => boxes.get(from));
  const links = [...wiresBySource].flatMap(([source, wires]) => {
    // A wire from a step that does not exist cannot be drawn.
    if (!source) return [];
    return linksFrom(source, wires, boxes, loops);
  });
  return links.sort(inRoutingOrder);
}

/** Disabled steps are drawn with their wires, so the scene's graph has to include them. */
function graphWithDisabledSteps({ nodes, connections }: Flow): Graph {
  const allEnabled = mapKeeping(nodes, (node) => (node.disabled ? { ...node, disabled: false } : node));
  return buildGraph({ nodes: allEnabled, connections });
}

function buildScene(flow: Flow): Scene {
  const boxes = new Map<string, Box>();
  for (const [index, node] of flow.nodes.entries()) {
    boxes.set(node.id, { id: node.id, index, node, rect: rectOf(flow, node) });
  }
  const graph = graphWithDisabledSteps(flow);
  const links = linksOf(flow, boxes, graph);
  const allBoxes = [...boxes.values()];
  const cards = allBoxes.filter(({ node }) => !isDecor(node));
  narrowCrowdedCards(rectsOf(cards));
  const bounds = boundsOf(rectsOf(allBoxes));
  return {
    boxes,
    links,
    arrivals: groupBy(links, ({ to }) => to),
    bounds,
    graph,
    hasForEach: flow.nodes.some(loopOf),
    boxIndex: new RectIndex(allBoxes),
    linkIndex: new RectIndex(links.map((link) => ({ link, rect: areaOfLink(link, bounds) }))),
    // `routeOf` fills this as wires are drawn.
    routed: new RectIndex(),
  };
}

/** A text that changes whenever the node's ports do. */
export const portKey = (node: WorkflowNode): string =>
  portsOf(node)
    .map(({ id }) => id)
    .join('\n');

/** Whether two versions of a node have the same place, size and ports. */
function sameShape(a: WorkflowNode, b: WorkflowNode | undefined): boolean {
  if (a === b) return true;
  const samePlacement =
    a.id === b?.id &&
    a.type === b.type &&
    a.position === b.position &&
    a.parentId === b.parentId &&
    a.style === b.style;
  // The width follows from `type` and `style`. The height also depends on the ports and the condition.
  return samePlacement && portKey(a) === portKey(b) && sizeOf(a).height === sizeOf(b).height;
}

function hasSameGeometry(flow: Flow, other: Flow): boolean {
  if (flow.connections !== other.connections || flow.nodes.length !== other.nodes.length) return false;
  return flow.nodes.every((node, index) => sameShape(node, other.nodes[index]));
}

let cached: { flow: Flow; scene: Scene } | undefined;
let maxWidth = Infinity;

/**
 * Draws any wider flow in rows of at most this width, until the returned function is called. Use it only for a
 * read-only workflow, because edits would work with the positions in the file, not with the ones that are drawn.
 */
export function limitSceneWidth(width: number): () => void {
  maxWidth = width;
  cached = undefined;
  return () => {
    maxWidth = Infinity;
    cached = undefined;
  };
}

function buildSceneWithinLimit(flow: Flow): Scene {
  const scene = buildScene(placed(flow));
  return scene.bounds.width > maxWidth ? buildScene(laidOut(flow, maxWidth)) : scene;
}

/** The scene of the previous call is reused if nothing has moved or changed its size. */
export function sceneOf(flow: Flow): Scene {
  if (cached?.flow === flow) return cached.scene;
  const reusable = cached && hasSameGeometry(flow, cached.flow) ? cached.scene : undefined;
  cached = { flow, scene: reusable ?? buildSceneWithinLimit(flow) };
  return cached.scene;
}

/** Drops the flow's scene if a name or a title has changed since it was built, so that the next one has the new text. */
export function dropSceneIfRenamed(flow: Flow): void {
  const { boxes } = sceneOf(flow);
  function isRenamed(node: WorkflowNode): boolean {
    const drawn = boxes.get(node.id)?.node;
    if (!drawn || drawn === node) return false;
    return drawn.name !== node.name || cardTitle(drawn) !== cardTitle(node);
  }
  if (flow.nodes.some(isRenamed)) cached = undefined;
}

/** The cards, groups and already routed wires that this link's route must avoid. */
function surroundingsOf({ boxIndex, routed, bounds, arrivals }: Scene, link: Link): Surroundings {
  // Wires to the same step may merge, unless one has a limit, which would then seem to apply to both.
  const mayMerge = (other: Link): boolean => other.to === link.to && !wireLabel(other.wire) && !wireLabel(link.wire);
  // Wires from the same port have to share their first segment.
  const sharesPort = (other: Link): boolean => other.from === link.from && other.port === link.port;
  const isInTheWay = ({ link: other, isFirst }: Segment): boolean =>
    !mayMerge(other) && !(isFirst && sharesPort(other));
  // Very many wires to one step all turn in the middle of the gap, except those that are already spread at their source.
  const arrivesWithManyWires = (arrivals.get(link.to)?.length ?? 0) >= MANY_WIRES;
  return {
    cardsIn: (area) => rectsOf(boxIndex.within(area).filter(({ node }) => !isDecor(node))),
    groupsIn: (area) => rectsOf(boxIndex.within(area).filter(({ node }) => isGroup(node))),
    segmentsIn: (area) => rectsOf(routed.within(area).filter(isInTheWay)),
    leftmostX: bounds.x,
    fractionDownManyWires: link.fractionDownManyWires ?? (arrivesWithManyWires ? HALFWAY_DOWN : undefined),
  };
}

/**
 * Returns a link's route, and records it in the scene so that later routes avoid it. A link is routed on first use,
 * since most wires of a large flow are never on screen.
 */
export function routeOf(scene: Scene, link: Link): Route {
  if (link.route) return link.route;
  const { from, portOffset, to } = link;
  link.route = routeWire(from.rect, portOffset, to.rect, surroundingsOf(scene, link));
  for (const [index, rect] of segmentsOf(link.route).entries()) scene.routed.add({ rect, link, isFirst: index === 0 });
  return link.route;
}

/** What is written on a wire: its limit if it has one, or else a note that it returns to an earlier step. */
export function captionOf({ wire, to, isLoop }: Link): string | undefined {
  const limit = wireLabel(wire);
  if (limit || !isLoop) return limit;
  return loopOf(to.node) ? 'next item' : 'repeat';
}

/** Describes a wire's limit, if it has one. */
export function wireLabel({ maxIterations, whenExhausted }: Connection): string | undefined {
  if (whenExhausted) return 'at the limit';
  return maxIterations === undefined ? undefined : `at most ${maxIterations}×`;
}

import { Graph, layout } from '@dagrejs/dagre';
import type { Flow } from './document.ts';
import { frameAround } from './edits/arrange.ts';
import { groupOf } from './flows.ts';
import { boundsOf, CARD, type Rect, type Size, sizeOf } from './geometry.ts';
import { buildGraph } from './graph/graph.ts';
import { runningOrder } from './graph/order.ts';
import { isDecor, type WorkflowNode } from './node.ts';
import { STEP_GAP } from './placement.ts';
import { groupBy } from './values.ts';

// Dagre's time grows faster than its input, and one endless row is no use: a long flow is laid out in rows.
const STEPS_PER_ROW = 60;
const ROW_GAP = 120;
const LANE_ROOM = 16;
const PLAIN_HEIGHT = CARD.head + CARD.gist;

type Edge = readonly [from: string, to: string];
type Item = Size & { id: string; isCard?: boolean };

function layOutRow(items: Item[], edges: Edge[]): Map<string, Rect> {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: STEP_GAP.x, nodesep: 2 * STEP_GAP.y });
  // Dagre keeps nodes in a plain object, so a user's ids are not safe as its keys.
  const keys = new Map(items.map(({ id }, index) => [id, `n${index}`]));
  const fanOut = groupBy(edges, ([from]) => from);
  const roomOf = ({ id, width, height, isCard }: Item): Size => ({
    // Each wire that leaves needs a lane of its own.
    width: width + Math.max(0, (fanOut.get(id)?.length ?? 0) - 2) * LANE_ROOM,
    // Dagre lines up middles. With as much room above a card as below, it lines up tops, and wires run level.
    height: isCard ? Math.max(PLAIN_HEIGHT, 2 * height - PLAIN_HEIGHT) : height,
  });
  for (const item of items) graph.setNode(keys.get(item.id) ?? '', roomOf(item));
  for (const [from, to] of edges) {
    const [source, target] = [keys.get(from), keys.get(to)];
    if (source && target && source !== target) graph.setEdge(source, target, {});
  }
  // Dagre's first order follows the edges, and so the ports. Its search for fewer crossings knows nothing of ports.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return new Map(
    items.map(({ id, width, height, isCard }) => {
      const { x = 0, y = 0, width: room } = graph.node(keys.get(id) ?? '');
      return [
        id,
        { x: Math.round(x - room / 2), y: Math.round(y - (isCard ? PLAIN_HEIGHT : height) / 2), width, height },
      ];
    }),
  );
}

function layOut(items: Item[], edges: Edge[]): Map<string, Rect> {
  const edgesFrom = groupBy(edges, ([from]) => from);
  const rects = new Map<string, Rect>();
  let top = 0;
  for (let first = 0; first < items.length; first += STEPS_PER_ROW) {
    const rowItems = items.slice(first, first + STEPS_PER_ROW);
    const row = layOutRow(
      rowItems,
      rowItems.flatMap(({ id }) => edgesFrom.get(id) ?? []),
    );
    const bounds = boundsOf(row.values());
    for (const [id, rect] of row) rects.set(id, { ...rect, x: rect.x - bounds.x, y: rect.y - bounds.y + top });
    top += bounds.height + ROW_GAP;
  }
  return rects;
}

/** New positions, relative to its group for a member, and new sizes for groups. Loops do not affect the order. */
export function layOutFlow(flow: Flow): Map<string, Rect> {
  const graph = buildGraph({ ...flow, nodes: flow.nodes.map((node) => ({ ...node, disabled: false })) });
  const { steps, loops } = runningOrder(graph);
  const ordered = [...new Map([...steps, ...flow.nodes].map((node) => [node.id, node])).values()];
  const edges = [...graph.outgoing.values()]
    .flat()
    .filter((transition) => !loops.has(transition))
    .map(({ from, to }): Edge => [from, to]);
  const ownerIds = new Map(ordered.map((node) => [node.id, groupOf(flow, node)?.id ?? node.id]));
  const ownerOf = (id: string): string => ownerIds.get(id) ?? id;
  const edgesByOwner = groupBy(edges, ([from]) => ownerOf(from));
  const itemOf = (node: WorkflowNode): Item => ({ id: node.id, ...sizeOf(node), isCard: !isDecor(node) });

  const result = new Map<string, Rect>();
  const outer = [...groupBy(ordered, ({ id }) => ownerOf(id))].flatMap(([id, nodes]): Item[] => {
    const members = nodes.filter((node) => node.id !== id);
    if (members.length === 0) return nodes.map(itemOf);
    const inner = layOut(members.map(itemOf), edgesByOwner.get(id) ?? []);
    const frame = frameAround(boundsOf(inner.values()));
    for (const [memberId, rect] of inner) result.set(memberId, { ...rect, x: rect.x - frame.x, y: rect.y - frame.y });
    return [{ id, width: frame.width, height: frame.height }];
  });
  const rank = new Map(outer.map(({ id }, index) => [id, index]));
  const outerEdges = edges
    .map(([from, to]): Edge => [ownerOf(from), ownerOf(to)])
    .filter(([from, to]) => (rank.get(from) ?? 0) < (rank.get(to) ?? 0));
  return new Map([...result, ...layOut(outer, outerEdges)]);
}

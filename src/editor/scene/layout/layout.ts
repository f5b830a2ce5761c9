import { Graph, layout } from '@dagrejs/dagre';
import type { Flow } from '../../../workflow/document.ts';
import { frameAround } from '../../../workflow/edits/arrange.ts';
import { groupOf } from '../../../workflow/flows.ts';
import { boundsOf, CARD, type Rect, type Size, sizeOf } from '../../../workflow/geometry.ts';
import { buildGraph } from '../../../workflow/graph/graph.ts';
import { runningOrder } from '../../../workflow/graph/order.ts';
import type { WorkflowNode } from '../../../workflow/node.ts';
import { STEP_GAP } from '../../../workflow/placement.ts';
import { groupBy } from '../../../workflow/values.ts';

// Dagre's time grows faster than its input, and one endless row is no use: a long flow is laid out in rows.
const STEPS_PER_ROW = 60;
const ROW_GAP = 120;

type Edge = readonly [from: string, to: string];
type Item = Size & { id: string };

function layOutRow(items: Item[], edges: Edge[]): Map<string, Rect> {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: STEP_GAP.x, nodesep: 2 * STEP_GAP.y });
  // Dagre keeps nodes in a plain object, so a user's ids are not safe as its keys.
  const keys = new Map(items.map(({ id }, index) => [id, `n${index}`]));
  // An end is given a card's height, so that its wire runs level.
  for (const { id, width, height } of items)
    graph.setNode(keys.get(id) ?? '', { width, height: Math.max(height, CARD.head + CARD.gist) });
  for (const [from, to] of edges) {
    const [source, target] = [keys.get(from), keys.get(to)];
    if (source && target && source !== target) graph.setEdge(source, target, {});
  }
  layout(graph);
  return new Map(
    items.map(({ id, width, height }) => {
      const { x = 0, y = 0, height: laid } = graph.node(keys.get(id) ?? '');
      return [id, { x: Math.round(x - width / 2), y: Math.round(y - laid / 2), width, height }];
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
  const itemOf = (node: WorkflowNode): Item => ({ id: node.id, ...sizeOf(node) });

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

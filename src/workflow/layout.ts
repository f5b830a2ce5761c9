import { Graph, layout } from '@dagrejs/dagre';
import type { Flow } from './document.ts';
import { frameAround } from './edits/arrange.ts';
import { groupOf } from './flows.ts';
import { boundsOf, CARD, type Rect, type Size, sizeOf } from './geometry.ts';
import { buildGraph } from './graph/graph.ts';
import { runningOrder } from './graph/order.ts';
import { isDecor, isEnd, type WorkflowNode } from './node.ts';
import { STEP_GAP } from './placement.ts';
import { groupBy } from './values.ts';

// Dagre's time grows faster than its input.
const STEPS_PER_BATCH = 60;
/** A wider row is unreadable when zoomed to fit the screen, so it is wrapped into several rows. */
const READABLE_WIDTH = 2000;
const SCREEN_ASPECT_RATIO = 1.6;
const MAX_WIRES_AT_FOLD = 2;
const ROW_GAP = 120;
const LANE_WIDTH = 16;
const PLAIN_HEIGHT = CARD.head + CARD.gist;

type Edge = readonly [from: string, to: string];
type Item = Size & { id: string; isCard?: boolean };
type Row = Map<string, Rect>;

/** The items are in running order, so an edge to an earlier one is a loop, which does not affect the layout. */
function layOutRow(items: Item[], edges: Edge[]): Row {
  const graph = new Graph().setGraph({ rankdir: 'LR', ranksep: STEP_GAP.x, nodesep: 2 * STEP_GAP.y });
  // Dagre keeps nodes in a plain object, so a user's ids are not safe as its keys.
  const ranks = new Map(items.map(({ id }, index) => [id, index]));
  const keyOf = (id: string): string => `n${ranks.get(id)}`;
  const forward = edges.filter(([from, to]) => (ranks.get(from) ?? 0) < (ranks.get(to) ?? 0));
  const fanOut = groupBy(forward, ([from]) => from);
  const reservedSize = ({ id, width, height, isCard }: Item): Size => ({
    // Each wire that leaves needs a lane of its own.
    width: width + Math.max(0, (fanOut.get(id)?.length ?? 0) - 2) * LANE_WIDTH,
    // Dagre aligns centres. Reserving this height aligns the cards' tops instead, so that wires run level.
    height: isCard ? Math.max(PLAIN_HEIGHT, 2 * height - PLAIN_HEIGHT) : height,
  });
  for (const item of items) graph.setNode(keyOf(item.id), reservedSize(item));
  for (const [from, to] of forward) graph.setEdge(keyOf(from), keyOf(to), {});
  // Dagre's initial order follows the edges, and so the ports. Its crossing reduction ignores ports, so it is off.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return new Map(
    items.map(({ id, width, height, isCard }) => {
      const { x = 0, y = 0, width: reservedWidth } = graph.node(keyOf(id));
      return [
        id,
        {
          x: Math.round(x - reservedWidth / 2),
          y: Math.round(y - (isCard ? PLAIN_HEIGHT : height) / 2),
          width,
          height,
        },
      ];
    }),
  );
}

/** Splits a row into parts of similar width. It cuts only between columns, and where few wires cross the cut. */
function fold(row: Row, edges: Edge[], widest: number): Row[] {
  const { x: left, width } = boundsOf(row.values());
  if (width <= widest) return [row];
  const ideal = left + width / Math.ceil(width / widest);
  const isBefore = (id: string, cut: number): boolean => (row.get(id)?.x ?? 0) < cut;
  const wires = edges.filter((ends) => ends.every((id) => row.has(id)));
  const [best] = [...row.values()]
    .map(({ x }) => x)
    .filter((cut) => cut - left > widest / 3 && left + width - cut > widest / 3)
    .filter((cut) => [...row.values()].every((rect) => rect.x >= cut || rect.x + rect.width < cut))
    .map((cut) => {
      // Wires to one step merge, and so count once.
      const { size } = new Set(wires.flatMap(([from, to]) => (isBefore(from, cut) === isBefore(to, cut) ? [] : to)));
      return { cut, size, cost: Math.abs(cut - ideal) + (size * widest) / 3 };
    })
    .filter(({ size }) => size <= MAX_WIRES_AT_FOLD)
    .sort((a, b) => a.cost - b.cost);
  if (!best) return [row];
  const part = (before: boolean): Row => new Map([...row].filter(([id]) => isBefore(id, best.cut) === before));
  return [part(true), ...fold(part(false), wires, widest)];
}

function layOut(items: Item[], edges: Edge[]): Row {
  const edgesFrom = groupBy(edges, ([from]) => from);
  const batches = Array.from({ length: Math.ceil(items.length / STEPS_PER_BATCH) }, (_, index) => {
    const batch = items.slice(index * STEPS_PER_BATCH, (index + 1) * STEPS_PER_BATCH);
    const wires = batch.flatMap(({ id }) => edgesFrom.get(id) ?? []);
    return { row: layOutRow(batch, wires), wires };
  });
  const area = batches
    .map(({ row }) => boundsOf(row.values()))
    .reduce((sum, { width, height }) => sum + width * (height + ROW_GAP), 0);
  const widest = Math.max(READABLE_WIDTH, Math.sqrt(area * SCREEN_ASPECT_RATIO));
  const rects: Row = new Map();
  let top = 0;
  for (const row of batches.flatMap(({ row, wires }) => fold(row, wires, widest))) {
    const bounds = boundsOf(row.values());
    for (const [id, rect] of row) rects.set(id, { ...rect, x: rect.x - bounds.x, y: rect.y - bounds.y + top });
    top += bounds.height + ROW_GAP;
  }
  return rects;
}

/** Computes new positions, and new sizes for groups. A member's position is relative to its group. */
export function layOutFlow(flow: Flow): Map<string, Rect> {
  const graph = buildGraph({ ...flow, nodes: flow.nodes.map((node) => ({ ...node, disabled: false })) });
  const { steps } = runningOrder(graph);
  const ordered = [...new Map([...steps, ...flow.nodes].map((node) => [node.id, node])).values()];
  const edges = [...graph.outgoing.values()].flat().map(({ from, to }): Edge => [from, to]);
  // An end that is not wired yet belongs after the last step, and not under the start.
  const wired = new Set(edges.map(([, to]) => to));
  for (const { id } of flow.nodes.filter(isEnd)) if (!wired.has(id)) edges.push([steps.at(-1)?.id ?? id, id]);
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
  const outerEdges = edges.map(([from, to]): Edge => [ownerOf(from), ownerOf(to)]);
  return new Map([...result, ...layOut(outer, outerEdges)]);
}

// Lays a flow out from left to right, and wraps it into rows like lines of text. The result depends only on the steps
// and wires. A step's place follows from the steps before it, so an edit moves little else than what comes after it.
import type { Connection, Flow } from './document.ts';
import { groupOf, outermostId } from './flows.ts';
import { boundsOf, CARD, frameAround, GROUP_PADDING, type Rect, type Size, sizeOf } from './geometry.ts';
import { isDecor, isEnd, isGroup, isStart, portsOf, type WorkflowNode } from './node.ts';
import { STEP_GAP } from './placement.ts';
import { groupBy } from './values.ts';

const COLUMN_WIDTH = CARD.width + STEP_GAP.x;
/** A longer row would have to be zoomed out too far to read, unless the flow is too large to read at once anyway. */
const COLUMNS_IN_A_ROW = 5;
/** The rows of a flow with four times this many columns are twice as wide, and so on. */
const COLUMNS_IN_A_SMALL_FLOW = 10;
/** A row ends where that costs least. Each pixel of the row that stays empty costs 1. */
const ROW_END_COST = { oneWire: 200, pixelTooWide: 2 };
const BRANCH_GAP = 48;
const ROW_GAP = 88;
const LANE_WIDTH = 16;
const LABEL_ROOM = 48;

/** A card, a note, or a group with its members. */
interface Item extends Size {
  node: WorkflowNode;
  /** 0 except for a group, whose first step is below its frame's top. Steps are level, so that wires run straight. */
  frameAboveStep: number;
  /** Where its wires lead, in the order of its ports. */
  targets: Item[];
  /** The items with a wire to it, not counting loops. `rank` is that wire's place among those that leave the item. */
  sources: { item: Item; rank: number }[];
  column: number;
  /** The targets of its wires that have a limit written on them. */
  labelled: Item[];
}

type Edge = Pick<Connection, 'from' | 'to' | 'maxIterations' | 'whenExhausted'>;

/**
 * The items that `root` leads to, each after those that lead to it, and with the steps of a branch together. This is a
 * depth-first search with a stack of its own, because a long flow would overflow the call stack.
 */
function orderFrom(root: Item, seen: Set<Item>): Item[] {
  const finished: Item[] = [];
  const path = [{ item: root, waiting: [...root.targets] }];
  seen.add(root);
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const next = top.waiting.pop();
    if (!next) {
      finished.push(top.item);
      path.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      path.push({ item: next, waiting: [...next.targets] });
    }
  }
  return finished.reverse();
}

const ROOT_RANK = { start: 0, noWireIn: 1, wireTarget: 2, leadsNowhere: 3 };

/** The items from which to follow the wires, best first. Loose ends and notes come last. */
function rootCandidates(items: Item[]): Item[] {
  const wireTargets = new Set(items.flatMap(({ targets }) => targets));
  function rankOf(item: Item): number {
    if (isStart(item.node)) return ROOT_RANK.start;
    if (wireTargets.has(item)) return ROOT_RANK.wireTarget;
    const leadsNowhere = isEnd(item.node) || (isDecor(item.node) && item.targets.length === 0);
    return leadsNowhere ? ROOT_RANK.leadsNowhere : ROOT_RANK.noWireIn;
  }
  return items.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/**
 * Sets each item's `sources` and its `column`, which is the one after its last source. Parts that are not wired to the
 * start follow one by one. Returns the items in the order of the flow.
 */
function assignColumns(items: Item[]): Item[] {
  const seen = new Set<Item>();
  const ordered = new Set<Item>();
  let columnCount = 0;
  for (const root of rootCandidates(items)) {
    if (seen.has(root)) continue;
    root.column = columnCount;
    for (const item of orderFrom(root, seen)) {
      ordered.add(item);
      columnCount = Math.max(columnCount, item.column + 1);
      placeTargetsAfter(item, ordered);
    }
  }
  return [...ordered];
}

/** Makes `item` a source of its targets, and moves them to a later column. A wire to an `earlier` item is a loop. */
function placeTargetsAfter(item: Item, earlier: ReadonlySet<Item>): void {
  for (const [rank, target] of item.targets.entries()) {
    if (earlier.has(target)) continue;
    target.sources.push({ item, rank });
    target.column = Math.max(target.column, item.column + 1);
  }
}

interface Column {
  /** Including the gap after it. */
  width: number;
  height: number;
  /** How many wires would run from row to row, if a row began with this column. */
  crossingWires: number;
}

/** For each column, how many wires pass its left side. */
function countCrossingWires(items: Item[], columnCount: number): number[] {
  // A wire adds to the count where it begins, and subtracts where it ends, so that a long one takes no more time.
  // The running total of these changes is the count for each column.
  const changes = new Array<number>(columnCount + 1).fill(0);
  function addWire(leftColumn: number, rightColumn: number, weight: number): void {
    changes[leftColumn + 1] = (changes[leftColumn + 1] ?? 0) + weight;
    changes[rightColumn + 1] = (changes[rightColumn + 1] ?? 0) - weight;
  }
  for (const { column, sources, targets } of items) {
    // Wires to one step merge, and so count once. A loop counts twice, as it is hard to follow across rows.
    const firstSource = sources.reduce((first, { item }) => Math.min(first, item.column), column);
    addWire(firstSource, column, 1);
    for (const target of targets) if (target.column < column) addWire(target.column, column, 2);
  }
  let total = 0;
  return changes.map((change) => {
    total += change;
    return total;
  });
}

/** The gap after a column that holds these items. It widens for branching wires, and for a label on a wire. */
function gapAfter(stacked: Item[]): number {
  const branchWires = stacked.reduce((sum, { targets }) => sum + Math.max(0, targets.length - 1), 0);
  // The usual gap has room for one branch, and each further one needs a lane of its own.
  const extraLanes = Math.max(0, branchWires - 1);
  const hasLabel = stacked.some((item) => item.labelled.some((target) => target.column === item.column + 1));
  return STEP_GAP.x + extraLanes * LANE_WIDTH + (hasLabel ? LABEL_ROOM : 0);
}

function columnsOf(items: Item[]): Column[] {
  const byColumn = groupBy(items, ({ column }) => column);
  const wireCounts = countCrossingWires(items, byColumn.size);
  return Array.from({ length: byColumn.size }, (_, index) => {
    const stacked = byColumn.get(index) ?? [];
    const widest = stacked.reduce((most, { width }) => Math.max(most, width), 0);
    const height = stacked.reduce((sum, item) => sum + item.height + BRANCH_GAP, 0);
    return { width: widest + gapAfter(stacked), height, crossingWires: wireCounts[index] ?? 0 };
  });
}

/** What it costs to begin a new row with `next`. The last row has no next column, and may be as short as it likes. */
function costOfBreakBefore(next: Column | undefined, emptyWidth: number): number {
  if (!next) return 0;
  return emptyWidth + ROW_END_COST.oneWire * Math.max(1, next.crossingWires) ** 2;
}

/** A column's width includes the gap after it, and the last gap of a row may be cut off. */
const fitsIn = (maxWidth: number, widthOfColumns: number): boolean => widthOfColumns - STEP_GAP.x <= maxWidth;

/** Tries each end for the row that begins with the column `first`. A row has at least one column, however wide. */
function cheapestEnd(columns: Column[], first: number, rowWidth: number, maxWidth: number): number {
  let best = { end: first + 1, cost: Infinity };
  let width = 0;
  for (let end = first + 1; end <= columns.length; end++) {
    width += columns[end - 1]?.width ?? 0;
    if (!fitsIn(maxWidth, width)) break;
    const overflowCost = Math.max(0, width - rowWidth) * ROW_END_COST.pixelTooWide;
    // Every longer row would cost still more.
    if (overflowCost >= best.cost) break;
    const emptyWidth = Math.max(0, rowWidth - width);
    const cost = overflowCost + costOfBreakBefore(columns[end], emptyWidth);
    if (cost < best.cost) best = { end, cost };
  }
  return best.end;
}

/**
 * For the row that begins with the column `first`, returns the index of the column that begins the next row. A row
 * should be about `rowWidth` wide, and must not exceed `maxWidth`.
 */
function endOfRow(columns: Column[], first: number, rowWidth: number, maxWidth: number): number {
  const end = cheapestEnd(columns, first, rowWidth, maxWidth);
  const leavesOneColumn = end === columns.length - 1;
  const isLastColumnNarrow = (columns.at(-1)?.width ?? 0) < COLUMN_WIDTH;
  if (!leavesOneColumn || !isLastColumnNarrow) return end;

  // An End is narrower than a card, and gets a row to itself only if it does not fit in this one.
  const widthWithLastColumn = columns.slice(first).reduce((sum, { width }) => sum + width, 0);
  return fitsIn(maxWidth, widthWithLastColumn) ? columns.length : end;
}

function rowWidthFor(columns: Column[]): number {
  // The width grows in a few large steps, because each change of it moves every card.
  // It doubles each time that the flow has four times as many columns.
  const timesQuadrupled = Math.log2(columns.length / COLUMNS_IN_A_SMALL_FLOW) / 2;
  const doublings = Math.max(0, Math.floor(timesQuadrupled));
  // A flow with many branches is tall already, so its rows may be twice as wide as its tallest column is high.
  const tallest = columns.reduce((most, { height }) => Math.max(most, height), 0);
  return Math.max(COLUMNS_IN_A_ROW * 2 ** doublings * COLUMN_WIDTH, 2 * tallest);
}

/** Says where each column is: its left side, and the number of its row. */
function wrapIntoRows(columns: Column[], maxWidth: number): { x: number; row: number }[] {
  const rowWidth = Math.min(rowWidthFor(columns), maxWidth);
  const places: { x: number; row: number }[] = [];
  for (let row = 0; places.length < columns.length; row++) {
    const first = places.length;
    let x = 0;
    const end = endOfRow(columns, first, rowWidth, maxWidth);
    for (const { width } of columns.slice(first, end)) {
      places.push({ x, row });
      x += width;
    }
  }
  return places;
}

/** Where an item would best go in its column. */
interface Preference {
  item: Item;
  /** The wanted top of its card or, for a group, of its first step. */
  stepTop: number;
  /** The place of the wire to it among those that leave its source. It orders items that want the same top. */
  rank: number;
}

const topToBottom = (a: Preference, b: Preference): number => a.stepTop - b.stepTop || a.rank - b.rank;

/** Groups items by a number, from the lowest to the highest. */
function sortedGroups(items: Item[], numberOf: (item: Item) => number): Item[][] {
  return [...groupBy(items, numberOf)].sort(([a], [b]) => a - b).map(([, group]) => group);
}

/** An item's step wants to be level with the highest placed step that has a wire to it, or else at `defaultStepTop`. */
function preferenceOf(item: Item, placedTops: Map<Item, number>, defaultStepTop: number): Preference {
  const preferences = item.sources.flatMap(({ item: source, rank }) => {
    const sourceTop = placedTops.get(source);
    return sourceTop === undefined ? [] : [{ item, stepTop: sourceTop + source.frameAboveStep, rank }];
  });
  return preferences.sort(topToBottom)[0] ?? { item, stepTop: defaultStepTop, rank: 0 };
}

/**
 * Returns the top of each card or group frame in a row. Its step is level with the highest step that has a wire to it,
 * unless that place in its column is taken, and it then goes below.
 */
function stackRow(row: Item[]): Map<Item, number> {
  const placedTops = new Map<Item, number>();
  // The row's first steps start low enough to leave room above them for the frame of any group in the row.
  const defaultStepTop = row.reduce((most, { frameAboveStep }) => Math.max(most, frameAboveStep), 0);
  for (const stacked of sortedGroups(row, ({ column }) => column)) {
    const preferences = stacked.map((item) => preferenceOf(item, placedTops, defaultStepTop));
    let firstFreeTop = 0;
    for (const { item, stepTop } of preferences.sort(topToBottom)) {
      const top = Math.max(stepTop - item.frameAboveStep, firstFreeTop);
      placedTops.set(item, top);
      firstFreeTop = top + item.height + BRANCH_GAP;
    }
  }
  return placedTops;
}

/** Sets each item's `targets` and `labelled`. Only wires between two different items affect the layout. */
function connectItems(items: Item[], edges: Edge[]): void {
  const byId = new Map(items.map((item) => [item.node.id, item]));
  for (const { from, to, maxIterations, whenExhausted } of edges) {
    const source = byId.get(from);
    const target = byId.get(to);
    if (!source || !target || source === target) continue;
    source.targets.push(target);
    if (maxIterations || whenExhausted) source.labelled.push(target);
  }
}

/** Lays out the items of one level: the members of a group, or all that is outside groups. */
function layOut(items: Item[], edges: Edge[], maxWidth: number): Map<string, Rect> {
  connectItems(items, edges);
  const ordered = assignColumns(items);
  const columnPlaces = wrapIntoRows(columnsOf(ordered), maxWidth);
  const rows = sortedGroups(ordered, ({ column }) => columnPlaces[column]?.row ?? 0);
  const rects = new Map<string, Rect>();
  let rowTop = 0;
  for (const row of rows) {
    let rowBottom = rowTop;
    for (const [{ node, column, width, height }, topInRow] of stackRow(row)) {
      const y = rowTop + topInRow;
      rects.set(node.id, { x: columnPlaces[column]?.x ?? 0, y, width, height });
      rowBottom = Math.max(rowBottom, y + height);
    }
    rowTop = rowBottom + ROW_GAP;
  }
  return rects;
}

function itemOf(node: WorkflowNode, { width, height } = sizeOf(node), frameAboveStep = 0): Item {
  return { node, width, height, frameAboveStep, targets: [], labelled: [], sources: [], column: 0 };
}

/** A step's wires in the order of its ports. Among those of one port, the wire for a reached limit comes last. */
function inPortOrder(node: WorkflowNode, wires: Connection[]): Edge[] {
  const portIndexes = new Map(portsOf(node).map(({ id }, index) => [id, index]));
  const portIndexOf = ({ fromPort }: Connection): number => portIndexes.get(fromPort) ?? 0;
  const rankInPort = ({ whenExhausted }: Connection): number => (whenExhausted ? 1 : 0);
  return wires.toSorted((a, b) => portIndexOf(a) - portIndexOf(b) || rankInPort(a) - rankInPort(b));
}

/** Lays out a group's members. Returns the group as one item, and the members' places relative to its frame. */
function layOutGroup(
  group: WorkflowNode,
  members: WorkflowNode[],
  edges: Edge[],
  maxWidth: number,
): { item: Item; memberRects: Map<string, Rect> } {
  const memberItems = members.map((member) => itemOf(member));
  const rects = layOut(memberItems, edges, maxWidth - 2 * GROUP_PADDING.side);
  const frame = frameAround(boundsOf(rects.values()));
  const memberRects = new Map<string, Rect>();
  for (const [id, rect] of rects) memberRects.set(id, { ...rect, x: rect.x - frame.x, y: rect.y - frame.y });
  // The first step is at y = 0 and the frame begins above it, so `frame.y` is negative.
  const frameAboveStep = -frame.y;
  return { item: itemOf(group, frame, frameAboveStep), memberRects };
}

/**
 * Computes positions, and sizes for groups. A member's position is relative to its group. Only a row of a single
 * column can be wider than `maxWidth`.
 */
export function layOutFlow(flow: Flow, maxWidth = Infinity): Map<string, Rect> {
  const wiresFrom = groupBy(flow.connections, ({ from }) => from);
  const edgesFrom = (node: WorkflowNode): Edge[] => inPortOrder(node, wiresFrom.get(node.id) ?? []);
  const byGroup = groupBy(flow.nodes, (node) => groupOf(flow, node));
  const outerNodes = byGroup.get(undefined) ?? [];

  // Each group is laid out first. It then counts as one item, which takes over the wires of its members.
  const outerItems: Item[] = [];
  const innerRects = new Map<string, Rect>();
  for (const node of outerNodes) {
    const members = byGroup.get(node);
    if (!members) {
      outerItems.push(itemOf(node));
      continue;
    }
    const { item, memberRects } = layOutGroup(node, members, members.flatMap(edgesFrom), maxWidth);
    outerItems.push(item);
    for (const [id, rect] of memberRects) innerRects.set(id, rect);
  }

  const edges = flow.nodes.flatMap(edgesFrom);
  const outerEdges = edges.map((edge) => ({
    ...edge,
    from: outermostId(flow, edge.from),
    to: outermostId(flow, edge.to),
  }));
  return new Map([...innerRects, ...layOut(outerItems, outerEdges, maxWidth)]);
}

/** The flow with new positions for all of its nodes, and new sizes for its groups. */
export function laidOut<Given extends Flow>(flow: Given, maxWidth?: number): Given {
  const rects = layOutFlow(flow, maxWidth);
  const nodes = flow.nodes.map((node) => {
    // Every node has a rectangle. The defaults only satisfy the type checker.
    const { x = 0, y = 0, width, height } = rects.get(node.id) ?? {};
    const moved = { ...node, position: { x, y } };
    return isGroup(node) ? { ...moved, style: { ...node.style, width, height } } : moved;
  });
  return { ...flow, nodes };
}

/** The flow as it is drawn: with its own positions or, under `autoLayout`, with computed ones. */
export const placed = (flow: Flow): Flow => (flow.nodes.every(({ position }) => position) ? flow : laidOut(flow));

import { diffArrays } from 'diff';

/** From `start` up to, but not including, `end`. */
export interface Range {
  start: number;
  end: number;
}

/** The items in `before` were replaced by those in `after`. Either range may be empty. */
export interface Hunk {
  before: Range;
  after: Range;
}

/** The positions of one item in the two lists. */
interface Pair {
  before: number;
  after: number;
}

/** Between two anchors, this many changes count as a rewrite, since the time grows with the square of their number. */
const MAX_CHANGES = 400;

/** The position of each item that occurs only once. */
function positionsOfUnique(items: string[]): Map<string, number> {
  const positions = new Map<string, number>();
  const repeated = new Set<string>();
  for (const [index, item] of items.entries()) {
    if (positions.has(item)) repeated.add(item);
    positions.set(item, index);
  }
  for (const item of repeated) positions.delete(item);
  return positions;
}

/** Pairs that are in order in both lists, linked from the last to the first. */
interface Chain {
  last: Pair;
  previous?: Chain;
}

/** How many of the `chains` end before `position` in the second list. They are sorted by their ends. */
function countEndingBefore(chains: Chain[], position: number): number {
  let low = 0;
  let high = chains.length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const chain = chains[middle];
    if (chain && chain.last.after < position) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The longest selection of `pairs` that is in order in both lists. They must be sorted by `before`. */
function longestInOrder(pairs: Pair[]): Pair[] {
  // For each length from 1 up, this holds the chain of that length that ends earliest.
  const chains: Chain[] = [];
  for (const pair of pairs) {
    const count = countEndingBefore(chains, pair.after);
    const longestToExtend = chains[count - 1];
    chains[count] = { last: pair, previous: longestToExtend };
  }
  const longest: Pair[] = [];
  for (let chain = chains.at(-1); chain; chain = chain.previous) longest.push(chain.last);
  return longest.reverse();
}

/**
 * Pairs the positions of the items that occur exactly once in each list. Items that changed their order are left out.
 */
function anchorsOf(before: string[], after: string[]): Pair[] {
  const inAfter = positionsOfUnique(after);
  const pairs: Pair[] = [];
  for (const [item, index] of positionsOfUnique(before)) {
    const other = inAfter.get(item);
    if (other !== undefined) pairs.push({ before: index, after: other });
  }
  return longestInOrder(pairs);
}

/** The parts of `whole` that lie before, between and after the `pairs`. */
function gapsAround(pairs: Pair[], whole: Hunk): Hunk[] {
  const gaps: Hunk[] = [];
  const endOfWhole = { before: whole.before.end, after: whole.after.end };
  let start = { before: whole.before.start, after: whole.after.start };
  for (const end of [...pairs, endOfWhole]) {
    const hasItems = start.before < end.before || start.after < end.after;
    if (hasItems) {
      gaps.push({ before: { start: start.before, end: end.before }, after: { start: start.after, end: end.after } });
    }
    start = { before: end.before + 1, after: end.after + 1 };
  }
  return gaps;
}

/** The differences within the `gap` between two anchors. If there are too many, the whole gap counts as replaced. */
function hunksIn(gap: Hunk, before: string[], after: string[]): Hunk[] {
  const oldItems = before.slice(gap.before.start, gap.before.end);
  const newItems = after.slice(gap.after.start, gap.after.end);
  const parts = diffArrays(oldItems, newItems, { maxEditLength: MAX_CHANGES });
  if (!parts) return [gap];
  const unchanged: Pair[] = [];
  let inBefore = gap.before.start;
  let inAfter = gap.after.start;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) {
      for (let offset = 0; offset < count; offset++) {
        unchanged.push({ before: inBefore + offset, after: inAfter + offset });
      }
    }
    if (!added) inBefore += count;
    if (!removed) inAfter += count;
  }
  return gapsAround(unchanged, gap);
}

/**
 * The differences between two lists. Items that occur once in each are paired first, as in a patience diff, so the
 * time stays proportional to the size even when every step was edited.
 */
export function hunksOf(before: string[], after: string[]): Hunk[] {
  const whole = { before: { start: 0, end: before.length }, after: { start: 0, end: after.length } };
  const gaps = gapsAround(anchorsOf(before, after), whole);
  return gaps.flatMap((gap) => hunksIn(gap, before, after));
}

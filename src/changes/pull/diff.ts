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

type Pair = [before: number, after: number];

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

/** The longest run of pairs that is in order on both sides. They are given in the order of `before`. */
function longestInOrder(pairs: Pair[]): Pair[] {
  interface Run {
    pair: Pair;
    previous?: Run;
  }
  // For each length, this holds the run of that length that ends earliest. A binary search finds the one to extend.
  const best: Run[] = [];
  for (const pair of pairs) {
    let low = 0;
    let high = best.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((best[middle]?.pair[1] ?? 0) < pair[1]) low = middle + 1;
      else high = middle;
    }
    best[low] = { pair, previous: best[low - 1] };
  }
  const longest: Pair[] = [];
  for (let run = best.at(-1); run; run = run.previous) longest.push(run.pair);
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
    if (other !== undefined) pairs.push([index, other]);
  }
  return longestInOrder(pairs);
}

/** The differences within the `gap` between two anchors. If there are too many, the whole gap counts as replaced. */
function hunksIn(gap: Hunk, before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(
    before.slice(gap.before.start, gap.before.end),
    after.slice(gap.after.start, gap.after.end),
    {
      maxEditLength: MAX_CHANGES,
    },
  );
  if (!parts) return [gap];
  const hunks: Hunk[] = [];
  let inBefore = gap.before.start;
  let inAfter = gap.after.start;
  let hunk: Hunk | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) {
      hunk = undefined;
    } else if (!hunk) {
      hunk = { before: { start: inBefore, end: inBefore }, after: { start: inAfter, end: inAfter } };
      hunks.push(hunk);
    }
    if (!added) inBefore += count;
    if (!removed) inAfter += count;
    if (hunk) {
      hunk.before.end = inBefore;
      hunk.after.end = inAfter;
    }
  }
  return hunks;
}

/**
 * The differences between two lists. Items that occur once in each are paired first, as in a patience diff, so the
 * time stays proportional to the size even when every step was edited.
 */
export function hunksOf(before: string[], after: string[]): Hunk[] {
  const ends: Pair[] = [...anchorsOf(before, after), [before.length, after.length]];
  return ends.flatMap(([endBefore, endAfter], index) => {
    const [lastBefore, lastAfter] = ends[index - 1] ?? [-1, -1];
    const gap = { before: { start: lastBefore + 1, end: endBefore }, after: { start: lastAfter + 1, end: endAfter } };
    const isEmpty = gap.before.start === endBefore && gap.after.start === endAfter;
    return isEmpty ? [] : hunksIn(gap, before, after);
  });
}

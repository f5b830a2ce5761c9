import { diffArrays } from 'diff';
import { isSame, type Sides } from '../workflow/three-way.ts';

/** Lines that the two sides changed in different ways. `line` is where they start in the base, counted from 1. */
interface LineConflict extends Sides<string[]> {
  line: number;
}

type Resolve = (conflict: LineConflict) => string[];

/** One side's replacement for the base's lines from `start` up to, but not including, `end`. */
interface SideHunk {
  side: 'ours' | 'theirs';
  start: number;
  end: number;
  lines: string[];
}

/** Past this many changed lines a text counts as rewritten, since the search takes the square of their number. */
const MAX_CHANGED_LINES = 2000;

/** The replacements of lines that turn `base` into `changed`, in the order of the text. */
function hunksOf(side: SideHunk['side'], base: string[], changed: string[]): SideHunk[] {
  const parts = diffArrays(base, changed, { maxEditLength: MAX_CHANGED_LINES });
  // The diff is undefined if too many lines changed. One hunk then replaces the whole text.
  if (!parts) return [{ side, start: 0, end: base.length, lines: changed }];
  const hunks: SideHunk[] = [];
  let position = 0;
  for (const { value, added, removed } of parts) {
    if (!added && !removed) {
      position += value.length;
      continue;
    }
    // A removal and the addition right after it make one hunk.
    let hunk = hunks.at(-1);
    if (hunk?.end !== position) {
      hunk = { side, start: position, end: position, lines: [] };
      hunks.push(hunk);
    }
    if (added) hunk.lines = value;
    else position += value.length;
    hunk.end = position;
  }
  return hunks;
}

const keepsLineCount = ({ start, end, lines }: SideHunk): boolean => lines.length === end - start;

/**
 * Whether two changes must be merged together. They must if they overlap. They must also if one starts where the other
 * ends and both change the number of lines, because their order is then unclear.
 */
function collide(earlier: SideHunk, later: SideHunk): boolean {
  if (later.start !== earlier.end) return later.start < earlier.end;
  return !keepsLineCount(earlier) && !keepsLineCount(later);
}

interface Region {
  start: number;
  end: number;
  hunks: SideHunk[];
}

/** Groups the hunks that collide, in the order of the text. */
function regionsOf(hunks: SideHunk[]): Region[] {
  const regions: Region[] = [];
  // Of two hunks with the same start, the shorter goes first, so that lines inserted there precede a replacement.
  const inTextOrder = hunks.toSorted((a, b) => a.start - b.start || a.end - b.end);
  for (const hunk of inTextOrder) {
    const region = regions.at(-1);
    if (region?.hunks.some((earlier) => collide(earlier, hunk))) {
      region.hunks.push(hunk);
      // The hunk may lie inside a longer one from the other side.
      region.end = Math.max(region.end, hunk.end);
    } else {
      regions.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
    }
  }
  return regions;
}

/** Returns the region's lines as one side has them: the base's lines, with that side's hunks applied. */
function linesOn(side: SideHunk['side'], region: Region, base: string[]): string[] {
  const pieces: string[][] = [];
  let position = region.start;
  for (const hunk of region.hunks) {
    if (hunk.side !== side) continue;
    pieces.push(base.slice(position, hunk.start), hunk.lines);
    position = hunk.end;
  }
  return [...pieces, base.slice(position, region.end)].flat();
}

/**
 * Merges a region that has the same number of lines in all three versions, line by line. `resolve` gets only the part
 * from the first to the last line that the two sides changed differently.
 */
function mergeLineByLine(lines: LineConflict, resolve: Resolve): string[] {
  const { base, ours, theirs } = lines;
  const isConflict = (baseLine: string, at: number): boolean =>
    ours[at] !== baseLine && theirs[at] !== baseLine && ours[at] !== theirs[at];
  const merged = ours.map((ourLine, at) => {
    const theirLine = theirs[at] as string;
    return ourLine === base[at] ? theirLine : ourLine;
  });
  const start = base.findIndex(isConflict);
  if (start < 0) return merged;
  const end = base.findLastIndex(isConflict) + 1;
  const chosen = resolve({
    base: base.slice(start, end),
    ours: ours.slice(start, end),
    theirs: theirs.slice(start, end),
    line: lines.line + start,
  });
  return [...merged.slice(0, start), ...chosen, ...merged.slice(end)];
}

function mergeRegion(region: Region, base: string[], resolve: Resolve): string[] {
  const isChangedOnce = region.hunks.length === 1;
  if (isChangedOnce) return region.hunks.flatMap((hunk) => hunk.lines);
  const ours = linesOn('ours', region, base);
  const theirs = linesOn('theirs', region, base);
  if (isSame(ours, theirs)) return ours;
  const lines = { base: base.slice(region.start, region.end), ours, theirs, line: region.start + 1 };
  // If no hunk adds or removes lines, each line has one counterpart in the other versions.
  const linesCorrespond = region.hunks.every(keepsLineCount);
  return linesCorrespond ? mergeLineByLine(lines, resolve) : resolve(lines);
}

/** Merges two changed copies of a text by line. `resolve` gives the lines to use in place of each conflict. */
export function mergeText(texts: Sides<string>, resolve: Resolve): string {
  const base = texts.base.split('\n');
  const hunks = [
    ...hunksOf('ours', base, texts.ours.split('\n')),
    ...hunksOf('theirs', base, texts.theirs.split('\n')),
  ];

  const pieces: string[][] = [];
  let position = 0;
  for (const region of regionsOf(hunks)) {
    pieces.push(base.slice(position, region.start), mergeRegion(region, base, resolve));
    position = region.end;
  }
  return [...pieces, base.slice(position)].flat().join('\n');
}

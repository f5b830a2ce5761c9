// Finds each recorded text of an export in an edited copy of the file.
import { oneLine } from '../../export/markdown/escape.ts';
import { countLines, type TextSpan } from '../../export/markdown/print.ts';
import { parseFrontmatter } from '../../import/markdown/frontmatter.ts';
import { UserError } from '../../workflow/errors.ts';
import { isBlank } from '../../workflow/values.ts';
import { blocksOf, closesFence, fenceMarkOf, type TextBlock } from './blocks.ts';
import { type Hunk, hunksOf, type Range } from './diff.ts';
import { pieceKindOf } from './pieces.ts';
import { type ExportSection, pairSections } from './sections.ts';

/** A file as it was exported, with LF line ends. */
export interface MappedText {
  text: string;
  texts: TextSpan[];
}

export interface Located {
  /** For each text that was found, its lines in the edited file. */
  found: Map<TextSpan, string[]>;
  /** The edited file with those texts as they were exported, so that only the other edits remain. */
  rest: string[];
}

export const linesAt = (lines: string[], { line, lines: count }: TextSpan): string[] => lines.slice(line, line + count);

/** The characters before and after a text that is a part of one line. */
function marginsOf(exported: string[], { line, margins: [before, after] = [0, 0] }: TextSpan): [string, string] {
  const text = exported[line] ?? '';
  return [text.slice(0, before), text.slice(text.length - after)];
}

/**
 * Whether a fenced block is closed, and has no fence mark inside that is as long as its own. Such a mark means that an
 * edit has ended the block too early, or has made it include the text after it.
 */
function isWholeFence({ text }: TextBlock): boolean {
  const [first = '', ...inner] = text.split('\n');
  const mark = fenceMarkOf(first)?.mark ?? '';
  return closesFence(inner.pop() ?? '', mark) && !inner.some((line) => fenceMarkOf(line)?.mark.startsWith(mark));
}

const languageOf = ({ text }: TextBlock): string | undefined => fenceMarkOf(text.split('\n', 1).join(''))?.language;

interface CounterpartSearch {
  margins: [string, string];
  /** A section of the export, and the same section of the edited file. */
  sections: [ExportSection, ExportSection];
  /** Under one heading of an opened skill, there may be the texts of several steps. */
  holdsSeveralSteps: boolean;
}

/**
 * Finds what a block of the export has become in the edited file. It takes the block at the same position among the
 * section's blocks of the same kind. Returns undefined if that could be the wrong block.
 */
function counterpartOf(block: TextBlock, search: CounterpartSearch): TextBlock | undefined {
  const [prefix, suffix] = search.margins;
  const [exportedSection, editedSection] = search.sections;
  function isAlike(other: TextBlock): boolean {
    if (other.type !== block.type) return false;
    if (block.type === 'fence') return languageOf(other) === languageOf(block);
    // A formatter may have wrapped the line.
    const text = oneLine(other.text);
    return text.length >= prefix.length + suffix.length && text.startsWith(prefix) && text.endsWith(suffix);
  }
  const before = exportedSection.blocks.filter(isAlike);
  const after = editedSection.blocks.filter(isAlike);
  if (before.length !== after.length) return undefined;
  // The items of a list may have changed places.
  if (block.type === 'line' && before.length > 1) return undefined;
  // Steps may have changed places too, unless all the other blocks are as they were.
  const areOthersUnchanged = before.every((one, index) => one === block || one.text === after[index]?.text);
  if (search.holdsSeveralSteps && !areOthersUnchanged) return undefined;
  const found = after[before.indexOf(block)];
  return found?.type === 'fence' && !isWholeFence(found) ? undefined : found;
}

/** Finds the lines of each span in the edited file, by looking for its block under the same heading. */
function locateInSections(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  if (spans.length === 0) return ranges;
  const spanAt = new Map(spans.map((span) => [span.line, span]));
  for (const sections of pairSections(blocksOf(exported), blocksOf(edited))) {
    const [{ blocks }] = sections;
    const stepIds = new Set(blocks.flatMap(({ start }) => spanAt.get(start)?.nodeId ?? []));
    for (const block of blocks) {
      const span = spanAt.get(block.start);
      if (!span) continue;
      const margins = marginsOf(exported, span);
      const found = counterpartOf(block, { margins, sections, holdsSeveralSteps: stepIds.size > 1 });
      if (found) ranges.set(span, found);
    }
  }
  return ranges;
}

/** For each line of the edited file, the text that it belongs to. A line that Runsheet wrote belongs to none. */
function ownersOfLines(exported: string[], spans: TextSpan[], edited: string[]): (TextSpan | undefined)[] {
  const before = new Array<TextSpan | undefined>(exported.length).fill(undefined);
  for (const span of spans) before.fill(span, span.line, span.line + span.lines);

  function ownerOfAdded(hunk: Hunk, offset: number): TextSpan | undefined {
    const { start, end } = hunk.before;
    // A line that replaces another belongs to the same text.
    if (start < end) return before[Math.min(start + offset, end - 1)];
    // New lines continue the text above them, even after a blank line.
    const above = before[start - 1] ?? (exported[start - 1] === '' ? before[start - 2] : undefined);
    return above ?? before[start];
  }

  const after: (TextSpan | undefined)[] = [];
  let position = 0;
  for (const hunk of hunksOf(exported, edited)) {
    for (; position < hunk.before.start; position++) after.push(before[position]);
    for (let offset = 0; offset < hunk.after.end - hunk.after.start; offset++) after.push(ownerOfAdded(hunk, offset));
    position = hunk.before.end;
  }
  return after.concat(before.slice(position));
}

/** How many lines the frontmatter takes, with the blank lines after it. Undefined if it cannot be read. */
function lengthOfFrontmatter(lines: string[]): number | undefined {
  const text = lines.join('\n');
  try {
    const { bodyStart } = parseFrontmatter(text);
    const end = bodyStart === 0 ? 0 : countLines(text.slice(0, bodyStart));
    const body = lines.findIndex((line, index) => index >= end && !isBlank(line));
    return body < 0 ? lines.length : body;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/**
 * Corrects `owners`, which says for each edited line which piece of an opened skill it belongs to. The lines before
 * `frontmatterEnd`, and no others, belong to the frontmatter. A blank line belongs to the piece above it.
 */
function correctOwners(
  owners: (TextSpan | undefined)[],
  spans: TextSpan[],
  edited: string[],
  frontmatterEnd: number,
): void {
  const [frontmatter, instructions] = spans;
  for (const [line, owner] of owners.entries()) {
    const above = owners[line - 1];
    if (line < frontmatterEnd) owners[line] = frontmatter;
    else if (owner === frontmatter) owners[line] = instructions;
    else if (owner && above && isBlank(edited[line])) owners[line] = above;
  }
}

/**
 * Moves the start of each step's range to its heading. Where a heading was reworded along with the lines above it, the
 * diff may put the border a few lines off.
 */
function startAtHeadings(ranges: Map<TextSpan, Range>, exported: string[], edited: string[]): void {
  let above: Range | undefined;
  for (const [span, range] of ranges) {
    const [headingPrefix] = /^#{1,6} /.exec(exported[span.line] ?? '') ?? [];
    if (headingPrefix && above?.end === range.start && pieceKindOf(span) === 'step') {
      const isHeading = (line: string): boolean => line.startsWith(headingPrefix);
      const offsetInOwn = edited.slice(range.start, range.end).findIndex(isHeading);
      const offsetInAbove = edited.slice(above.start, above.end).findLastIndex(isHeading);
      // The heading is either further down in this range, or the diff gave it to the range above.
      if (offsetInOwn >= 0) range.start += offsetInOwn;
      else if (offsetInAbove > 0) range.start = above.start + offsetInAbove;
      above.end = range.start;
    }
    above = pieceKindOf(span) === 'frontmatter' ? undefined : range;
  }
}

/** Gives an empty range to each text whose lines were all removed, at the place where it was. */
function addEmptyRanges(ranges: Map<TextSpan, Range>, spans: TextSpan[], lineCount: number): void {
  let previousEnd = 0;
  let previous: TextSpan | undefined;
  for (const span of spans) {
    const linesBetween = span.line - (previous ? previous.line + previous.lines : 0);
    const place = Math.min(previousEnd + linesBetween, lineCount);
    const range = ranges.get(span) ?? { start: place, end: place };
    ranges.set(span, range);
    previousEnd = range.end;
    previous = span;
  }
}

/**
 * Finds the lines of each word-for-word text in the edited file. Such a text has no fence or quote marks around it, so
 * it is found by a line diff with the export.
 */
function locateByLines(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  if (spans.length === 0) return ranges;
  const owners = ownersOfLines(exported, spans, edited);
  const [first] = spans;
  // Only an opened skill consists of pieces, and its first piece is always the frontmatter.
  const hasPieces = first !== undefined && pieceKindOf(first) === 'frontmatter';
  const frontmatterEnd = hasPieces ? lengthOfFrontmatter(edited) : undefined;
  if (frontmatterEnd !== undefined) correctOwners(owners, spans, edited, frontmatterEnd);
  for (const [line, span] of owners.entries()) {
    if (span) ranges.set(span, { start: ranges.get(span)?.start ?? line, end: line + 1 });
  }
  if (hasPieces) startAtHeadings(ranges, exported, edited);
  addEmptyRanges(ranges, spans, edited.length);
  // If an edit made the frontmatter unreadable, no settings can be taken from it. Its range is dropped, so that the
  // edit is reported as a leftover. If the export had no readable frontmatter either, those lines are ordinary text.
  const hadFrontmatter = hasPieces && !linesAt(exported, first).every(isBlank);
  if (hadFrontmatter && frontmatterEnd === undefined) ranges.delete(first);
  return ranges;
}

const isWordForWord = ({ form }: TextSpan): boolean => form === 'verbatim' || form === 'piece';

export function locateTexts({ text, texts }: MappedText, editedText: string): Located {
  const exported = text.split('\n');
  const found = new Map<TextSpan, string[]>();

  /** Stores the lines of each range in `found`, and puts the exported lines in their place. */
  function restore(edited: string[], ranges: Map<TextSpan, Range>): string[] {
    const parts: string[][] = [];
    let position = 0;
    const inOrder = [...ranges].sort(
      ([spanA, rangeA], [spanB, rangeB]) => rangeA.start - rangeB.start || spanA.line - spanB.line,
    );
    for (const [span, { start, end }] of inOrder) {
      // A piece includes the line break after its last line.
      const lineBreak = span.form === 'piece' && start < end && end < edited.length ? [''] : [];
      found.set(span, [...edited.slice(start, end), ...lineBreak]);
      parts.push(edited.slice(position, start), linesAt(exported, span));
      position = Math.max(position, end);
    }
    return [...parts, edited.slice(position)].flat();
  }

  // Verbatim texts go first, because their own headings and fences would confuse the search for sections.
  const verbatim = texts.filter(isWordForWord);
  const marked = texts.filter((span) => !isWordForWord(span));
  const edited = editedText.split('\n');
  const withoutVerbatim = restore(edited, locateByLines(exported, verbatim, edited));
  const rest = restore(withoutVerbatim, locateInSections(exported, marked, withoutVerbatim));
  return { found, rest };
}

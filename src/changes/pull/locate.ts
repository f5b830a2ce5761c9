// Finds each recorded text of an export in an edited copy of the file.
import { oneLine } from '../../export/markdown/escape.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import { frontmatterError } from '../../import/markdown/frontmatter.ts';
import { countFrontmatterLines } from '../../workflow/frontmatter.ts';
import { isBlank } from '../../workflow/values.ts';
import { blocksOf, closesFence, fenceMarkOf, type TextBlock } from './blocks.ts';
import { type Hunk, hunksOf, type Range } from './diff.ts';
import { pieceKindOf } from './pieces.ts';
import { pairSections, type SectionPair } from './sections.ts';

/** A file as it was exported, with LF line ends. `texts` are its spans. */
export interface TextWithSpans {
  text: string;
  texts: TextSpan[];
}

export interface LocatedTexts {
  /** For each text that was found, its lines in the edited file. */
  found: Map<TextSpan, string[]>;
  /** The edited file with those texts as they were exported, so that only the other edits remain. */
  withoutFieldEdits: string[];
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
  sections: SectionPair;
  /** Under one heading of an opened skill, there may be the texts of several steps. */
  holdsSeveralSteps: boolean;
}

/**
 * Whether `other` could be an edited copy of `block`. A text may be only a part of its line. The characters that the
 * export has around it, its margins, then identify the line.
 */
function isSameKind(block: TextBlock, other: TextBlock, [prefix, suffix]: [string, string]): boolean {
  if (other.type !== block.type) return false;
  if (block.type === 'fence') return languageOf(other) === languageOf(block);
  // A formatter may have wrapped the line.
  const text = oneLine(other.text);
  return text.length >= prefix.length + suffix.length && text.startsWith(prefix) && text.endsWith(suffix);
}

/** Whether `block` may have another position among the blocks of its kind `after` the edit than it had `before`. */
function mayHaveMoved(block: TextBlock, before: TextBlock[], after: TextBlock[], holdsSeveralSteps: boolean): boolean {
  if (before.length !== after.length) return true;
  // The items of a list may have changed places.
  if (block.type === 'line' && before.length > 1) return true;
  // Steps may have changed places too, unless all the other blocks are as they were.
  return holdsSeveralSteps && before.some((one, index) => one !== block && one.text !== after[index]?.text);
}

/**
 * Finds what a block of the export has become in the edited file. It takes the block at the same position among the
 * section's blocks of the same kind. Returns undefined if that could be the wrong block.
 */
function counterpartOf(block: TextBlock, search: CounterpartSearch): TextBlock | undefined {
  const { margins, sections, holdsSeveralSteps } = search;
  const before = sections.exported.blocks.filter((other) => isSameKind(block, other, margins));
  const after = sections.edited.blocks.filter((other) => isSameKind(block, other, margins));
  if (mayHaveMoved(block, before, after, holdsSeveralSteps)) return undefined;
  const found = after[before.indexOf(block)];
  return found?.type === 'fence' && !isWholeFence(found) ? undefined : found;
}

/** Finds the lines of each span in the edited file, by looking for its block under the same heading. */
function locateInSections(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  if (spans.length === 0) return ranges;
  const spanAt = new Map(spans.map((span) => [span.line, span]));
  for (const sections of pairSections(blocksOf(exported), blocksOf(edited))) {
    const { blocks } = sections.exported;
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

/** At the index of each line of a file, the span that it belongs to. A line that Runsheet wrote belongs to none. */
type SpanByLine = (TextSpan | undefined)[];

/** Works out which span each line of the edited file belongs to, from a line diff with the export. */
function spansOfEditedLines(exported: string[], spans: TextSpan[], edited: string[]): SpanByLine {
  const oldSpanByLine: SpanByLine = new Array(exported.length).fill(undefined);
  for (const span of spans) oldSpanByLine.fill(span, span.line, span.line + span.lines);

  /** The span of the new line at `offset` in a hunk. */
  function spanOfAdded({ before: { start, end } }: Hunk, offset: number): TextSpan | undefined {
    // A line that replaces another belongs to the same text. Further lines belong to that of the last replaced line.
    if (start < end) return oldSpanByLine[Math.min(start + offset, end - 1)];
    // Inserted lines continue the text above them, even after a blank line. If there is none, they start the one below.
    const aboveBlankLine = exported[start - 1] === '' ? oldSpanByLine[start - 2] : undefined;
    return oldSpanByLine[start - 1] ?? aboveBlankLine ?? oldSpanByLine[start];
  }

  const parts: SpanByLine[] = [];
  let position = 0;
  for (const hunk of hunksOf(exported, edited)) {
    const addedLines = edited.slice(hunk.after.start, hunk.after.end);
    parts.push(oldSpanByLine.slice(position, hunk.before.start));
    parts.push(addedLines.map((_line, offset) => spanOfAdded(hunk, offset)));
    position = hunk.before.end;
  }
  return [...parts, oldSpanByLine.slice(position)].flat();
}

/** For each span, the range from its first to its last line. */
function rangesOf(spanByLine: SpanByLine): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  for (const [line, span] of spanByLine.entries()) {
    if (span) ranges.set(span, { start: ranges.get(span)?.start ?? line, end: line + 1 });
  }
  return ranges;
}

/** The first line after the frontmatter that is not blank, or else the end of the file. */
function startOfBody(lines: string[]): number {
  const frontmatterEnd = countFrontmatterLines(lines.join('\n'));
  const start = lines.findIndex((line, index) => index >= frontmatterEnd && !isBlank(line));
  return start < 0 ? lines.length : start;
}

/**
 * Corrects what the diff found for an opened skill. The lines before the body, and no others, belong to the
 * frontmatter. A blank line belongs to the span above it.
 */
function correctSpanBorders(spanByLine: SpanByLine, spans: TextSpan[], edited: string[]): void {
  // The spans are in the order of the file, which starts with these two.
  const [frontmatter, instructions] = spans;
  const bodyStart = startOfBody(edited);
  for (const [line, span] of spanByLine.entries()) {
    const above = spanByLine[line - 1];
    if (line < bodyStart) spanByLine[line] = frontmatter;
    else if (span === frontmatter) spanByLine[line] = instructions;
    else if (span && above && isBlank(edited[line])) spanByLine[line] = above;
  }
}

/**
 * The line of a step's heading, which starts with `prefix`. It is in the step's `own` range, unless the diff gave it to
 * the range `above`. If neither has it, the step starts where it did.
 */
function lineOfHeading(edited: string[], prefix: string, own: Range, above: Range): number {
  const isHeading = (line: string): boolean => line.startsWith(prefix);
  const offsetInOwn = edited.slice(own.start, own.end).findIndex(isHeading);
  if (offsetInOwn >= 0) return own.start + offsetInOwn;
  // The range above keeps its first line, which may be its own heading.
  const searchStart = above.start + 1;
  const offsetInAbove = edited.slice(searchStart, above.end).findLastIndex(isHeading);
  return offsetInAbove >= 0 ? searchStart + offsetInAbove : own.start;
}

/**
 * Moves the start of each step's range to its heading. Where a heading was reworded along with the lines above it, the
 * diff may put the border a few lines off.
 */
function startAtHeadings(ranges: Map<TextSpan, Range>, exported: string[], edited: string[]): void {
  let above: Range | undefined;
  for (const [span, range] of ranges) {
    const [headingPrefix] = /^#{1,6} /.exec(exported[span.line] ?? '') ?? [];
    const isStepWithHeading = pieceKindOf(span) === 'step' && headingPrefix !== undefined;
    // Only two ranges that touch share a border, and moving it changes both.
    if (isStepWithHeading && above?.end === range.start) {
      range.start = lineOfHeading(edited, headingPrefix, range, above);
      above.end = range.start;
    }
    // No line may move into or out of the frontmatter.
    above = pieceKindOf(span) === 'frontmatter' ? undefined : range;
  }
}

/** Gives an empty range to each text whose lines were all removed, at the place where it was. */
function addEmptyRanges(ranges: Map<TextSpan, Range>, spans: TextSpan[], lineCount: number): void {
  // Where the previous text ends, in the export and in the edited file.
  let exportedEnd = 0;
  let editedEnd = 0;
  for (const span of spans) {
    const linesSincePrevious = span.line - exportedEnd;
    const place = Math.min(editedEnd + linesSincePrevious, lineCount);
    const range = ranges.get(span) ?? { start: place, end: place };
    ranges.set(span, range);
    exportedEnd = span.line + span.lines;
    editedEnd = range.end;
  }
}

/**
 * Finds the edited lines of the texts that were printed with no fence or quote marks around them. Nothing shows where
 * such a text ends, so it is found by a line diff with the export.
 */
function locateByLines(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const [first] = spans;
  if (!first) return new Map();
  // Only an opened skill consists of pieces, and its first piece is always the frontmatter.
  if (pieceKindOf(first) === 'frontmatter') return locateInOpenedSkill(exported, spans, edited, first);
  const ranges = rangesOf(spansOfEditedLines(exported, spans, edited));
  addEmptyRanges(ranges, spans, edited.length);
  return ranges;
}

/** Finds the edited lines of an opened skill's frontmatter, instructions and steps. */
function locateInOpenedSkill(
  exported: string[],
  spans: TextSpan[],
  edited: string[],
  frontmatter: TextSpan,
): Map<TextSpan, Range> {
  const spanByLine = spansOfEditedLines(exported, spans, edited);
  const isFrontmatterReadable = frontmatterError(edited.join('\n')) === undefined;
  if (isFrontmatterReadable) correctSpanBorders(spanByLine, spans, edited);
  const ranges = rangesOf(spanByLine);
  startAtHeadings(ranges, exported, edited);
  addEmptyRanges(ranges, spans, edited.length);
  // No settings can be taken from frontmatter that an edit has broken. Without a range, that edit is unmatched.
  const hadFrontmatter = !linesAt(exported, frontmatter).every(isBlank);
  if (hadFrontmatter && !isFrontmatterReadable) ranges.delete(frontmatter);
  return ranges;
}

/** Takes the lines of each range out of the edited file, and puts the exported lines in their place. */
function extractTexts(exported: string[], edited: string[], ranges: Map<TextSpan, Range>): LocatedTexts {
  const found = new Map<TextSpan, string[]>();
  const parts: string[][] = [];
  let handledUpTo = 0;
  // A removed text has an empty range, which may start where another range does. The export's order then decides.
  const inOrder = [...ranges].sort(
    ([spanA, rangeA], [spanB, rangeB]) => rangeA.start - rangeB.start || spanA.line - spanB.line,
  );
  for (const [span, { start, end }] of inOrder) {
    const lines = edited.slice(start, end);
    const isFollowedByLineBreak = lines.length > 0 && end < edited.length;
    // A piece's text includes that line break. The caller joins the lines, so `['a', '']` gives 'a\n'.
    found.set(span, span.form === 'piece' && isFollowedByLineBreak ? [...lines, ''] : lines);
    parts.push(edited.slice(handledUpTo, start), linesAt(exported, span));
    // The place of an empty range is an estimate, and may lie inside the previous range. So this never moves back.
    handledUpTo = Math.max(handledUpTo, end);
  }
  return { found, withoutFieldEdits: [...parts, edited.slice(handledUpTo)].flat() };
}

const hasNoMarksAround = ({ form }: TextSpan): boolean => form === 'verbatim' || form === 'piece';

/** Finds the text of each span of an export in an edited copy of the file. */
export function locateTexts({ text, texts: spans }: TextWithSpans, editedText: string): LocatedTexts {
  const exported = text.split('\n');
  const edited = editedText.split('\n');
  const unmarked = spans.filter(hasNoMarksAround);
  const marked = spans.filter((span) => !hasNoMarksAround(span));

  // The edits in unmarked texts are taken out first. A heading or a fence that was added there would confuse the search
  // for the other texts, which goes by headings.
  const byLines = extractTexts(exported, edited, locateByLines(exported, unmarked, edited));
  const partlyRestored = byLines.withoutFieldEdits;
  const bySections = extractTexts(exported, partlyRestored, locateInSections(exported, marked, partlyRestored));
  return { found: new Map([...byLines.found, ...bySections.found]), withoutFieldEdits: bySections.withoutFieldEdits };
}

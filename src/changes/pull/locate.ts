// Finds each recorded text of an export in an edited copy of the file.
import { oneLine } from '../../export/markdown/escape.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import { blocksOf, closesFence, fenceMarkOf, type TextBlock } from './blocks.ts';
import { type Hunk, hunksOf, type Range } from './diff.ts';
import { pairSections, type Section } from './sections.ts';

/** A file as it was exported, with LF line ends. */
export interface MappedText {
  text: string;
  texts: TextSpan[];
}

export interface Located {
  /** What stands in the place of each text that was found. */
  found: Map<TextSpan, string[]>;
  /** The edited file with those texts as they were exported, so that only the other edits remain. */
  rest: string[];
}

export const linesAt = (lines: string[], { line, lines: count }: TextSpan): string[] => lines.slice(line, line + count);

/** What stands before and after a text that is a part of one line. */
export function marginsOf(exported: string[], { line, margins: [before, after] = [0, 0] }: TextSpan): [string, string] {
  const text = exported[line] ?? '';
  return [text.slice(0, before), text.slice(text.length - after)];
}

/** A fence that holds another of its own length ends early, or has swallowed what follows it. */
function isWholeFence({ text }: TextBlock): boolean {
  const [first = '', ...inner] = text.split('\n');
  const mark = fenceMarkOf(first)?.mark ?? '';
  return closesFence(inner.pop() ?? '', mark) && !inner.some((line) => fenceMarkOf(line)?.mark.startsWith(mark));
}

const languageOf = ({ text }: TextBlock): string | undefined => fenceMarkOf(text.split('\n', 1).join(''))?.language;

/** The edited section's block for one of the export's, if only one can be meant. */
function counterpartOf(block: TextBlock, margins: [string, string], pair: [Section, Section]): TextBlock | undefined {
  const [prefix, suffix] = margins;
  function isAlike(other: TextBlock): boolean {
    if (other.type !== block.type) return false;
    if (block.type === 'fence') return languageOf(other) === languageOf(block);
    // A formatter may have wrapped the line.
    const text = oneLine(other.text);
    return text.length >= prefix.length + suffix.length && text.startsWith(prefix) && text.endsWith(suffix);
  }
  const before = pair[0].blocks.filter(isAlike);
  const after = pair[1].blocks.filter(isAlike);
  if (before.length !== after.length) return undefined;
  // The items of a list may have changed places.
  if (block.type === 'line' && before.length > 1) return undefined;
  const found = after[before.indexOf(block)];
  return found?.type === 'fence' && !isWholeFence(found) ? undefined : found;
}

function locateInSections(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  if (spans.length === 0) return ranges;
  const spanAt = new Map(spans.map((span) => [span.line, span]));
  for (const pair of pairSections(blocksOf(exported), blocksOf(edited))) {
    for (const block of pair[0].blocks) {
      const span = spanAt.get(block.start);
      const found = span && counterpartOf(block, marginsOf(exported, span), pair);
      if (span && found) ranges.set(span, found);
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
    if (start < end) return before[Math.min(start + offset, end - 1)];
    // New lines continue the text above them, even after a blank line. The frontmatter ends with its own last line.
    const above = before[start - 1] ?? (exported[start - 1] === '' ? before[start - 2] : undefined);
    if (exported[start - 1] === '---' && before[start]) return before[start];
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

/** A text that is written word for word has no marks around it, so the lines that stayed show where it is. */
function locateByLines(exported: string[], spans: TextSpan[], edited: string[]): Map<TextSpan, Range> {
  const ranges = new Map<TextSpan, Range>();
  if (spans.length === 0) return ranges;
  for (const [line, span] of ownersOfLines(exported, spans, edited).entries()) {
    if (span) ranges.set(span, { start: ranges.get(span)?.start ?? line, end: line + 1 });
  }
  // A text whose lines were all removed is now empty. It stood where the text before it ends.
  let end = 0;
  let previous: TextSpan | undefined;
  for (const span of spans) {
    const gap = span.line - (previous ? previous.line + previous.lines : 0);
    const place = Math.min(end + gap, edited.length);
    if (!ranges.has(span)) ranges.set(span, { start: place, end: place });
    end = ranges.get(span)?.end ?? end;
    previous = span;
  }
  return ranges;
}

export function locateTexts({ text, texts }: MappedText, editedText: string): Located {
  const exported = text.split('\n');
  const found = new Map<TextSpan, string[]>();

  /** Notes what stands in each range, and puts the exported lines back there. */
  function restore(edited: string[], ranges: Map<TextSpan, Range>): string[] {
    const parts: string[][] = [];
    let position = 0;
    for (const [span, { start, end }] of [...ranges].sort(
      ([a, one], [b, other]) => one.start - other.start || a.line - b.line,
    )) {
      found.set(span, edited.slice(start, end));
      parts.push(edited.slice(position, start), linesAt(exported, span));
      position = Math.max(position, end);
    }
    return [...parts, edited.slice(position)].flat();
  }

  // Verbatim texts go first, because their own headings and fences would confuse the search for sections.
  const verbatim = texts.filter(({ form }) => form === 'verbatim');
  const marked = texts.filter(({ form }) => form !== 'verbatim');
  const edited = editedText.split('\n');
  const withoutVerbatim = restore(edited, locateByLines(exported, verbatim, edited));
  const rest = restore(withoutVerbatim, locateInSections(exported, marked, withoutVerbatim));
  return { found, rest };
}

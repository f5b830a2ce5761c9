// Divides an exported file into blocks by its markdown marks. It knows nothing of what the text says.
import { countFrontmatterLines } from '../../workflow/frontmatter.ts';
import type { Range } from './diff.ts';

/** A range of lines. A `setting` is one key of the frontmatter, and a `line` is a paragraph or an item of a list. */
export interface TextBlock extends Range {
  type: 'setting' | 'heading' | 'fence' | 'quote' | 'line';
  text: string;
}

const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)$/;
const HEADING = /^#{1,3} /;
const QUOTE = /^ {0,3}>/;
/** A line that does not continue the paragraph above it. */
const ENDS_PARAGRAPH = /^\s*(?:[-*+] |\d+[.)] |#|\||<!--|$)/;

/** The run of backticks or tildes on a line that opens or closes a fence, and what follows it. */
export function fenceMarkOf(line: string): { mark: string; language: string } | undefined {
  const [, mark, language = ''] = FENCE.exec(line) ?? [];
  return mark === undefined ? undefined : { mark, language: language.trim() };
}

export function closesFence(line: string, mark: string): boolean {
  const found = fenceMarkOf(line);
  return found?.language === '' && found.mark.startsWith(mark);
}

/** Divides the lines into blocks. The blank lines between blocks belong to none. */
export function blocksOf(lines: string[]): TextBlock[] {
  const frontmatterEnd = countFrontmatterLines(lines.join('\n'));

  /** The first line after `start` that does not belong to its block. */
  function endOf(start: number, continues: (line: string) => boolean): number {
    let end = start + 1;
    while (end < lines.length && continues(lines[end] ?? '')) end++;
    return end;
  }

  /** Returns the type and the end of the block whose `first` line is at `start`. */
  function blockAt(start: number, first: string): [TextBlock['type'], number] {
    // The indented lines below a frontmatter key hold the rest of its value.
    if (start < frontmatterEnd) return ['setting', endOf(start, (line) => /^[ \t]/.test(line))];
    const fence = fenceMarkOf(first);
    if (fence) {
      const closingLine = endOf(start, (line) => !closesFence(line, fence.mark));
      // The block includes its closing line. A fence that is never closed ends with the file.
      return ['fence', Math.min(lines.length, closingLine + 1)];
    }
    if (HEADING.test(first)) return ['heading', start + 1];
    if (QUOTE.test(first)) return ['quote', endOf(start, (line) => QUOTE.test(line))];
    return ['line', endOf(start, (line) => !ENDS_PARAGRAPH.test(line) && !QUOTE.test(line) && !FENCE.test(line))];
  }

  const blocks: TextBlock[] = [];
  for (let start = 0; start < lines.length; ) {
    const first = lines[start] ?? '';
    if (first.trim() === '') {
      start++;
      continue;
    }
    const [type, end] = blockAt(start, first);
    blocks.push({ type, start, end, text: lines.slice(start, end).join('\n') });
    start = end;
  }
  return blocks;
}

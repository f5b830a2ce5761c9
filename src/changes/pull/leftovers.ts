import type { FieldRef, TextSpan } from '../../export/markdown/print.ts';
import { contentOf } from '../formatting.ts';
import { blocksOf, type TextBlock } from './blocks.ts';
import { type Hunk, hunksOf, type Range } from './diff.ts';

/** A hand edit outside the texts that `pull` takes. */
export interface Leftover {
  path: string;
  /** The heading above it, `frontmatter`, or `NO_SECTION`. */
  section: string;
  added: string;
  removed: string;
  /** It only adds text, which could be moved into the workflow. */
  isMovable: boolean;
  /** The step that contains it. */
  step?: Omit<FieldRef, 'field'>;
}

export const NO_SECTION = '';

/**
 * Returns a key for each block, which is equal for blocks that differ only in formatting. A block that `others` has too
 * is its own key, which saves parsing it.
 */
function unformattedKeysOf(blocks: TextBlock[], others: TextBlock[]): string[] {
  const shared = new Set(others.map(({ text }) => text));
  return blocks.map(({ type, text }) => {
    if (shared.has(text)) return text;
    const indent = text.length - text.trimStart().length;
    return JSON.stringify([indent, contentOf(type === 'setting' ? 'yaml' : 'md', text)]);
  });
}

const isEmpty = ({ start, end }: Range): boolean => start === end;

/** The text of a range of `blocks`, with the blank lines between them. */
function textOf(lines: string[], blocks: TextBlock[], range: Range): string {
  if (isEmpty(range)) return '';
  return lines.slice(blocks[range.start]?.start, blocks[range.end - 1]?.end).join('\n');
}

/** For each block, the nearest heading at or above it. */
function headingsOf(blocks: TextBlock[]): (TextBlock | undefined)[] {
  let heading: TextBlock | undefined;
  return blocks.map((block) => {
    if (block.type === 'heading') heading = block;
    return heading;
  });
}

const sectionNameOf = (heading: TextBlock | undefined): string => heading?.text.replace(/^#+ /, '') ?? NO_SECTION;

/** The differences in a file whose text holds no field, such as the copy of an attachment. */
export function leftoversInCopy(path: string, exported: string[], edited: string[]): Leftover[] {
  return hunksOf(exported, edited).map(({ before, after }) => ({
    path,
    section: NO_SECTION,
    removed: exported.slice(before.start, before.end).join('\n'),
    added: edited.slice(after.start, after.end).join('\n'),
    isMovable: false,
  }));
}

/** The differences in markdown, ignoring formatting. `spans` are those of `exported`. */
export function leftoversIn(path: string, exported: string[], edited: string[], spans: TextSpan[]): Leftover[] {
  const oldBlocks = blocksOf(exported);
  const newBlocks = blocksOf(edited);
  const headings = headingsOf(oldBlocks);
  const spanAt = new Map(spans.map((span) => [span.line, span]));

  /** The export's heading under which a change was made. Added text that starts with its own heading has none. */
  function headingOver({ before, after }: Hunk): TextBlock | undefined {
    if (!isEmpty(before)) return headings[before.start];
    if (newBlocks[after.start]?.type === 'heading') return undefined;
    // Added text belongs to the section of the block above it.
    return headings[before.start - 1];
  }

  // Blocks that differ only in formatting get the same key, so the diff of the keys shows only changes of content.
  const hunks = hunksOf(unformattedKeysOf(oldBlocks, newBlocks), unformattedKeysOf(newBlocks, oldBlocks));
  return hunks.map(({ before, after }) => {
    const isAddition = isEmpty(before);
    const firstBlock = isAddition ? newBlocks[after.start] : oldBlocks[before.start];
    const isSetting = firstBlock?.type === 'setting';
    const heading = headingOver({ before, after });
    // The span of a step's heading says which step the leftover is in.
    const headingSpan = heading && spanAt.get(heading.start);
    return {
      path,
      section: isSetting ? 'frontmatter' : sectionNameOf(heading),
      removed: textOf(exported, oldBlocks, before),
      added: textOf(edited, newBlocks, after),
      // Only text that was added below the frontmatter can be moved into the workflow.
      isMovable: isAddition && !isSetting,
      step: headingSpan && { nodeId: headingSpan.nodeId, flowId: headingSpan.flowId },
    };
  });
}

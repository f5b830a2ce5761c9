import type { FieldRef, TextSpan } from '../../export/markdown/print.ts';
import { contentOf } from '../formatting.ts';
import { blocksOf, type TextBlock } from './blocks.ts';
import { hunksOf, type Range } from './diff.ts';

/** A hand edit that matches no field of the workflow, so that `pull` does not take it by itself. */
export interface UnmatchedEdit {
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

/** Maps the index of each block to the nearest heading at or above it. */
function headingsByBlockIndex(blocks: TextBlock[]): Map<number, TextBlock> {
  const headings = new Map<number, TextBlock>();
  for (const [index, block] of blocks.entries()) {
    const heading = block.type === 'heading' ? block : headings.get(index - 1);
    if (heading) headings.set(index, heading);
  }
  return headings;
}

const sectionNameOf = (heading: TextBlock | undefined): string => heading?.text.replace(/^#+ /, '') ?? NO_SECTION;

/** The differences in a file whose text holds no field, such as the copy of an attachment. */
export function unmatchedEditsInCopy(path: string, exported: string[], edited: string[]): UnmatchedEdit[] {
  return hunksOf(exported, edited).map(({ before, after }) => ({
    path,
    section: NO_SECTION,
    removed: exported.slice(before.start, before.end).join('\n'),
    added: edited.slice(after.start, after.end).join('\n'),
    isMovable: false,
  }));
}

/** The differences in markdown, ignoring formatting. `spans` are those of `exported`. */
export function unmatchedEditsIn(
  path: string,
  exported: string[],
  edited: string[],
  spans: TextSpan[],
): UnmatchedEdit[] {
  const oldBlocks = blocksOf(exported);
  const newBlocks = blocksOf(edited);
  const headings = headingsByBlockIndex(oldBlocks);
  const spansByLine = new Map(spans.map((span) => [span.line, span]));

  // Blocks that differ only in formatting get the same key, so the diff of the keys shows only changes of content.
  const hunks = hunksOf(unformattedKeysOf(oldBlocks, newBlocks), unformattedKeysOf(newBlocks, oldBlocks));
  return hunks.map(({ before, after }) => {
    const oldBlockIndex = before.start;
    const isAddition = isEmpty(before);
    const firstBlock = isAddition ? newBlocks[after.start] : oldBlocks[oldBlockIndex];
    const isSetting = firstBlock?.type === 'setting';
    // Added text belongs to the section of the block above it, unless it starts with a heading of its own.
    const startsOwnSection = isAddition && firstBlock?.type === 'heading';
    const heading = startsOwnSection ? undefined : headings.get(isAddition ? oldBlockIndex - 1 : oldBlockIndex);
    // The span of a step's heading says which step the edit is in.
    const headingSpan = heading && spansByLine.get(heading.start);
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

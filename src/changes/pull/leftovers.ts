import type { FieldRef, TextSpan } from '../../export/markdown/print.ts';
import { contentOf } from '../formatting.ts';
import { blocksOf, type TextBlock } from './blocks.ts';
import { hunksOf, type Range } from './diff.ts';

/** A hand edit outside the texts that `pull` takes. */
export interface Leftover {
  path: string;
  /** The heading above it. */
  section: string;
  added: string;
  removed: string;
  /** It only adds text, which could be moved into the workflow. */
  isMovable: boolean;
  /** The step that contains it. */
  step?: Omit<FieldRef, 'field'>;
}

/**
 * Returns a key for each block, which is equal for blocks that differ only in formatting. A block that `others` has too
 * is its own key, which saves parsing it.
 */
function keysOf(blocks: TextBlock[], others: TextBlock[]): string[] {
  const shared = new Set(others.map(({ text }) => text));
  return blocks.map(({ type, text }) => {
    if (shared.has(text)) return text;
    const indent = text.length - text.trimStart().length;
    return JSON.stringify([indent, contentOf(type === 'setting' ? 'yaml' : 'md', text)]);
  });
}

function textOf(lines: string[], blocks: TextBlock[], { start, end }: Range): string {
  return start === end ? '' : lines.slice(blocks[start]?.start, blocks[end - 1]?.end).join('\n');
}

/** For each block, the nearest heading at or above it. */
function headingsOf(blocks: TextBlock[]): (TextBlock | undefined)[] {
  let heading: TextBlock | undefined;
  return blocks.map((block) => {
    if (block.type === 'heading') heading = block;
    return heading;
  });
}

/** The differences in a file whose text holds no field, such as the copy of an attachment. */
export function leftoversInCopy(path: string, exported: string[], edited: string[]): Leftover[] {
  return hunksOf(exported, edited).map(({ before, after }) => ({
    path,
    section: '',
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

  return hunksOf(keysOf(oldBlocks, newBlocks), keysOf(newBlocks, oldBlocks)).map(({ before, after }) => {
    const isAddition = before.start === before.end;
    const first = isAddition ? newBlocks[after.start] : oldBlocks[before.start];
    const isSetting = first?.type === 'setting';
    const startsSection = isAddition && first?.type === 'heading';
    // Added text belongs to the section of the block above it.
    const anchor = isAddition ? before.start - 1 : before.start;
    const heading = startsSection ? undefined : headings[anchor];
    // The span of a step's heading says which step the leftover is in.
    const title = heading && spanAt.get(heading.start);
    return {
      path,
      section: isSetting ? 'frontmatter' : (heading?.text.replace(/^#+ /, '') ?? ''),
      removed: textOf(exported, oldBlocks, before),
      added: textOf(edited, newBlocks, after),
      isMovable: isAddition && !isSetting,
      step: title && { nodeId: title.nodeId, flowId: title.flowId },
    };
  });
}

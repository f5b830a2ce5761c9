import { fromMarkdown } from 'mdast-util-from-markdown';
import { placeOf, refusal } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { splitFrontmatter } from './frontmatter.ts';

/** A node of the mdast tree. */
export type Block = ReturnType<typeof fromMarkdown>['children'][number];

export interface Markdown {
  /** The whole file, with `\n` for each line break. The offsets of blocks count in it. */
  text: string;
  frontmatter: Fields;
  /** Where the text after the frontmatter begins. */
  bodyStart: number;
  blocks: Block[];
}

// Markdown is far slower to parse than JSON, and no agent could read this much.
const MAX_MARKDOWN_CHARACTERS = 2 * 2 ** 20;

/** No reader needs emphasis or links, and matching their brackets takes quadratic time. They stay as text. */
const UNPARSED = ['attention', 'labelStartImage', 'labelStartLink', 'labelEnd', 'autolink', 'htmlText', 'definition'];

export function parseMarkdown(source: string, log: Log): Markdown {
  if (source.length > MAX_MARKDOWN_CHARACTERS)
    throw refusal('The file is over the limit of 2 MB for markdown. Split it.');
  const text = source.replace(/\r\n?/g, '\n');
  const { frontmatter, bodyStart } = splitFrontmatter(text, log);
  const body = text.slice(0, bodyStart).replace(/./g, ' ') + text.slice(bodyStart);
  const blocks = fromMarkdown(body, { extensions: [{ disable: { null: UNPARSED } }] }).children;
  return { text, frontmatter, bodyStart, blocks };
}

export function noteUnclosedFence(markdown: Markdown, log: Log): void {
  const { text, blocks } = markdown;
  const last = blocks.at(-1);
  if (last && isUnclosedFence(sourceOf(markdown, last))) {
    const place = placeOf(text, startOf(last));
    log.note('FENCE_UNCLOSED', `The code fence at ${place} is never closed, so all that follows was read as its text.`);
  }
}

function isUnclosedFence(source: string): boolean {
  const fence = /^(?:`{3,}(?!.*`)|~{3,})/.exec(source)?.[0];
  const lines = source.trimEnd().split('\n');
  return fence !== undefined && (lines.length === 1 || !lines.at(-1)?.trimStart().startsWith(fence));
}

export const startOf = (block: Block): number => block.position?.start.offset ?? 0;
export const endOf = (block: Block): number => block.position?.end.offset ?? 0;

/** A block as the author wrote it. */
export const sourceOf = ({ text }: Markdown, block: Block): string => text.slice(startOf(block), endOf(block));

/** What a block says, with its escapes undone. */
export function wordsOf(block: Block): string {
  if ('value' in block) return block.value;
  return 'children' in block ? block.children.map(wordsOf).join('') : '\n';
}

/** The first line keeps its indentation. */
export const withoutBlankEdges = (text: string): string => text.replace(/^\s*\n/, '').trimEnd();

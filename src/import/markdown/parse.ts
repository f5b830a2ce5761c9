import { fromMarkdown } from 'mdast-util-from-markdown';
import { MAX_NESTING } from '../../workflow/limits.ts';
import { placeOf, refusal, TOO_DEEP } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { parseFrontmatter } from './frontmatter.ts';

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

const TOO_MANY_CONTAINERS = new RegExp(String.raw`^(?: {0,4}(?:>|[-+*] |\d+[.)] )){${MAX_NESTING + 1}}`, 'm');

export function parseMarkdown(source: string, log: Log): Markdown {
  if (source.length > MAX_MARKDOWN_CHARACTERS)
    throw refusal('The file is over the limit of 2 MB for markdown. Split it.');
  const text = source.replace(/\r\n?/g, '\n');
  const deep = TOO_MANY_CONTAINERS.exec(text);
  if (deep) throw refusal(`${TOO_DEEP}, at ${placeOf(text, deep.index)}. Flatten that list or quote.`);
  const { frontmatter, bodyStart } = parseFrontmatter(text, log);
  const blocks = blocksOf(text, bodyStart);
  const markdown = { text, frontmatter, bodyStart, blocks };
  // In a fence they are an example.
  const clash =
    /^>{7} /m.test(text) && blocks.find((one) => one.type !== 'code' && /^<{7} /m.test(sourceOf(markdown, one)));
  if (!clash) return markdown;
  throw refusal(`The file has git merge conflict markers near ${placeOf(text, startOf(clash))}. Resolve the conflict.`);
}

const WINDOW = 4000;

/**
 * The parser's time grows with the square of the number of lists and quotes, so it gets a window at a time. A window's
 * last block may be cut short, and is read again as the first of the next.
 */
export function blocksOf(text: string, bodyStart: number): Block[] {
  const blocks: Block[] = [];
  let [from, size, linesBefore] = [bodyStart, WINDOW, text.slice(0, bodyStart).split('\n').length - 1];
  while (from < text.length) {
    const to = text.indexOf('\n', from + size) + 1 || text.length;
    const found = fromMarkdown(text.slice(from, to), { extensions: [{ disable: { null: UNPARSED } }] }).children;
    const next = to < text.length ? found.pop()?.position?.start : undefined;
    if (to < text.length && found.length === 0) {
      size *= 4;
      continue;
    }
    for (const block of found) blocks.push(moved(block, from, linesBefore));
    from = next ? from + (next.offset ?? 0) - next.column + 1 : text.length;
    linesBefore += (next?.line ?? 1) - 1;
    size = WINDOW;
  }
  return blocks;
}

function moved(block: Block, characters: number, lines: number): Block {
  const { position } = block;
  for (const edge of ['start', 'end'] as const) {
    const point = position?.[edge];
    if (point) position[edge] = { ...point, line: point.line + lines, offset: (point.offset ?? 0) + characters };
  }
  if ('children' in block) for (const child of block.children) moved(child, characters, lines);
  return block;
}

export function noteUnclosedFence(markdown: Markdown, log: Log): void {
  const { text, blocks } = markdown;
  const last = blocks.at(-1);
  if (last && isUnclosedFence(sourceOf(markdown, last))) {
    const place = placeOf(text, startOf(last));
    log.note('FENCE_UNCLOSED', `The code fence at ${place} is never closed, so all that follows was read as its text.`);
  }
}

/** Our export's fence is longer than any inside it. Where an edit broke that, the steps below would be read as text. */
export function assertFencesPair(markdown: Markdown): void {
  for (const block of markdown.blocks) {
    const source = block.type === 'code' ? sourceOf(markdown, block) : '';
    const fence = /^`{3,}/.exec(source)?.[0];
    const named = `The fence on line ${block.position?.start.line}`;
    if (fence && new RegExp(`\\n {0,3}${fence}\`*[^\`\\s]`).test(source))
      throw refusal(`${named} holds another. Close it first, or give both of its ends one more backtick.`);
    if (isUnclosedFence(source)) throw refusal(`${named} is never closed. Close it with a line like its first.`);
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

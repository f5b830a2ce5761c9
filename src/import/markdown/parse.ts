import { fromMarkdown } from 'mdast-util-from-markdown';
import { MAX_NESTING } from '../../workflow/limits.ts';
import { placeOf, refusal, TOO_DEEP } from '../refusal.ts';
import type { Fields, Log } from '../report.ts';
import { frontmatterError, hasSafeUnreadableFrontmatter, parseFrontmatter } from './frontmatter.ts';

/** A node of the mdast tree. */
export type ParsedBlock = ReturnType<typeof fromMarkdown>['children'][number];

export interface Markdown {
  /** The whole file, with `\n` for each line break. The offsets of the blocks refer to this text. */
  text: string;
  frontmatter: Fields;
  /** Where the text after the frontmatter begins. */
  bodyStart: number;
  blocks: ParsedBlock[];
}

// Markdown is far slower to parse than JSON, and no agent could read this much.
const MAX_MARKDOWN_CHARACTERS = 2 * 2 ** 20;

/** No reader needs emphasis or links, and matching their brackets takes quadratic time. They stay as text. */
const UNPARSED = ['attention', 'labelStartImage', 'labelStartLink', 'labelEnd', 'autolink', 'htmlText', 'definition'];
const PARSER_OPTIONS = { extensions: [{ disable: { null: UNPARSED } }] };

const TOO_MANY_CONTAINERS = new RegExp(String.raw`^(?: {0,4}(?:>|[-+*] |\d+[.)] )){${MAX_NESTING + 1}}`, 'm');

/** Checks the limits of a markdown file, and gives it `\n` for each line break. */
function normalize(source: string): string {
  if (source.length > MAX_MARKDOWN_CHARACTERS) {
    throw refusal('The file is over the limit of 2 MB for markdown. Split it.');
  }
  const text = source.replace(/\r\n?/g, '\n');
  const tooDeep = TOO_MANY_CONTAINERS.exec(text);
  if (tooDeep) throw refusal(`${TOO_DEEP}, at ${placeOf(text, tooDeep.index)}. Flatten that list or quote.`);
  return text;
}

function parseBody(text: string, frontmatter: Fields, bodyStart: number): Markdown {
  const markdown = { text, frontmatter, bodyStart, blocks: parseBlocks(text, bodyStart) };
  assertNoConflictMarkers(markdown);
  return markdown;
}

/** Throws if the frontmatter cannot be read. */
export function parseMarkdown(source: string, log: Log): Markdown {
  const text = normalize(source);
  const { frontmatter, bodyStart } = parseFrontmatter(text, log);
  return parseBody(text, frontmatter, bodyStart);
}

/** Parses a skill or a command. Frontmatter that cannot be read counts as text, where that is safe. */
export function parseEntryFile(source: string, log: Log): Markdown {
  const text = normalize(source);
  if (!hasSafeUnreadableFrontmatter(text)) return parseMarkdown(text, log);
  log.note(
    'FRONTMATTER_UNREADABLE',
    `The frontmatter cannot be read, so it is kept as text and gives no settings. ${frontmatterError(text)} After you fix the file, pull the edit.`,
  );
  return parseBody(text, {}, 0);
}

function assertNoConflictMarkers(markdown: Markdown): void {
  // A conflict needs both markers: `<<<<<<<` at its start and `>>>>>>>` at its end.
  const hasEndMarker = /^>{7} /m.test(markdown.text);
  if (!hasEndMarker) return;
  // Markers inside a code fence are an example, not a conflict.
  const conflict = markdown.blocks.find((block) => block.type !== 'code' && /^<{7} /m.test(sourceOf(markdown, block)));
  if (!conflict) return;
  const place = placeOf(markdown.text, startOf(conflict));
  throw refusal(`The file has git merge conflict markers near ${place}. Resolve the conflict.`);
}

const WINDOW_SIZE = 4000;

/**
 * The parser's time grows with the square of the number of lists and quotes, so it gets one window of the text at a
 * time. A window's last block may be cut short, so it is parsed again as the first block of the next window.
 */
export function parseBlocks(text: string, bodyStart: number): ParsedBlock[] {
  const blocks: ParsedBlock[] = [];
  let windowStart = bodyStart;
  let linesBefore = text.slice(0, bodyStart).split('\n').length - 1;
  while (windowStart < text.length) {
    const { wholeBlocks, cutBlock } = parseWindow(text, windowStart, WINDOW_SIZE);
    for (const block of wholeBlocks) {
      shiftPosition(block, windowStart, linesBefore);
      blocks.push(block);
    }
    if (!cutBlock?.position) break;
    const { offset = 0, column, line } = cutBlock.position.start;
    // The next window begins at the start of that block's first line.
    windowStart += offset - (column - 1);
    linesBefore += line - 1;
  }
  return blocks;
}

interface ParsedWindow {
  wholeBlocks: ParsedBlock[];
  /** The last block, which may continue after the window. The text's last window has none. */
  cutBlock?: ParsedBlock;
}

/** Parses about `size` characters from `start`, or more if that is needed to get one whole block. */
function parseWindow(text: string, start: number, size: number): ParsedWindow {
  const lineBreak = text.indexOf('\n', start + size);
  const end = lineBreak < 0 ? text.length : lineBreak + 1;
  const blocks = fromMarkdown(text.slice(start, end), PARSER_OPTIONS).children;
  if (end === text.length) return { wholeBlocks: blocks };
  if (blocks.length <= 1) return parseWindow(text, start, size * 4);
  return { wholeBlocks: blocks.slice(0, -1), cutBlock: blocks.at(-1) };
}

/** Turns a position in a window into one in the whole text. */
function shiftPosition(block: ParsedBlock, characters: number, lines: number): void {
  const { position } = block;
  for (const edge of ['start', 'end'] as const) {
    const point = position?.[edge];
    if (point) position[edge] = { ...point, line: point.line + lines, offset: (point.offset ?? 0) + characters };
  }
  if (!('children' in block)) return;
  for (const child of block.children) shiftPosition(child, characters, lines);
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
  // Backticks that are followed by another backtick on the same line begin inline code, not a fence.
  const fence = /^(?:`{3,}(?!.*`)|~{3,})/.exec(source)?.[0];
  if (fence === undefined) return false;
  const linesAfterOpening = source.trimEnd().split('\n').slice(1);
  const lastLine = linesAfterOpening.at(-1);
  return !lastLine?.trimStart().startsWith(fence);
}

export const startOf = (block: ParsedBlock): number => block.position?.start.offset ?? 0;
const endOf = (block: ParsedBlock): number => block.position?.end.offset ?? 0;

/** A block as the author wrote it. */
export const sourceOf = ({ text }: Markdown, block: ParsedBlock): string => text.slice(startOf(block), endOf(block));

/** A block's text, without its markdown escapes. */
export function plainTextOf(block: ParsedBlock): string {
  if ('value' in block) return block.value;
  return 'children' in block ? block.children.map(plainTextOf).join('') : '\n';
}

/** Removes blank lines from both ends. The first line keeps its indentation. */
export const withoutBlankEdges = (text: string): string => text.replace(/^\s*\n/, '').trimEnd();

// The tree that headings and XML-like tags make of a text.
import { MAX_NESTING } from '../../../workflow/limits.ts';
import { excerpt } from '../../../workflow/values.ts';
import { type Block, type Markdown, parseBlocks, plainTextOf, sourceOf } from '../parse.ts';
import { isNamed, leadOf, NUMBERED, PROCEDURE, withoutMarks } from './titles.ts';

interface Heading {
  depth: number;
  title: string;
  isPlainHeading?: boolean;
  /** The name of the tag that opens it. */
  tag?: string;
}

export interface Section extends Heading {
  /** Counted from 0. */
  line: number;
  /** That of its closing tag. */
  lastLine?: number;
  blocks: Block[];
  sections: Section[];
}

const MAX_TITLE = 80;
/** Bold words and tags rank below every heading. */
const LOWEST = 7;
const TAG_LINE = /(?<=^ {0,3})<(\/?)([A-Za-z][\w-]*)(?: [^<>\n]*)?>(?= *$)/gm;

export const lineOf = (block: Block): number => (block.position?.start.line ?? 1) - 1;

/** Markdown takes all lines up to a blank one after a tag for HTML. A rule in the tag's place lets them be parsed. */
function blocksAmongTags({ text, bodyStart, blocks }: Markdown): Block[] {
  const ruled = text.replace(TAG_LINE, (tag) => '*'.repeat(tag.length));
  return ruled === text ? blocks : parseBlocks(ruled, bodyStart);
}

export function sectionsOf(markdown: Markdown, line: number): Section {
  const top: Section = { line, depth: 0, title: '', blocks: [], sections: [] };
  const blocks = blocksAmongTags(markdown);
  const tags = blocks.map((block) =>
    block.type === 'thematicBreak' ? [...sourceOf(markdown, block).matchAll(TAG_LINE)][0] : undefined,
  );
  const lastClosed = new Map(tags.flatMap((tag, index) => (tag?.[1] ? [[tag[2], index] as const] : [])));
  let open = [top];
  for (const [index, block] of blocks.entries()) {
    const [source = '', slash, tag] = tags[index] ?? [];
    const closed = slash ? open.findLast((section) => section.tag === tag) : undefined;
    if (closed) {
      closed.lastLine = lineOf(block);
      open = open.slice(0, open.indexOf(closed));
    }
    const opens = tag && !slash && (lastClosed.get(tag) ?? 0) > index && open.length < MAX_NESTING;
    const heading = opens ? { depth: LOWEST, title: titleOfTag(source, tag), tag } : headingOf(markdown, block, open);
    if (!heading) {
      open.at(-1)?.blocks.push(block);
      continue;
    }
    const section: Section = { ...heading, line: lineOf(block), blocks: [], sections: [] };
    if (!opens) open = open.slice(0, open.findLastIndex((one) => one.tag || one.depth < section.depth) + 1);
    open.at(-1)?.sections.push(section);
    open.push(section);
  }
  return top;
}

function titleOfTag(source: string, tag: string): string {
  const name = /\b(?:name|title|goal)="([^"]+)"/.exec(source)?.[1] ?? tag;
  return excerpt(
    name.replaceAll('_', ' ').replace(/^\w/, (letter) => letter.toUpperCase()),
    MAX_TITLE,
  );
}

/** A paragraph that begins "**Step 2: …**" serves as the lowest heading. So does "**2. …**", unless it is about some topic. */
function headingOf(markdown: Markdown, block: Block, open: Section[]): Heading | undefined {
  if (block.type !== 'heading' && block.type !== 'paragraph') return undefined;
  const source = sourceOf(markdown, block);
  if (block.type === 'paragraph') {
    const title = leadOf(source);
    const isLabel = source.startsWith('**') || /^\S+ \d+ ?[:.–—-]/.test(source);
    const topic = open.findLast((one) => one.tag || (one.depth > 1 && one.depth < LOWEST))?.title;
    const isInProcedure = topic === undefined || PROCEDURE.test(topic);
    return isLabel && (isNamed(title) || (isInProcedure && NUMBERED.test(title)))
      ? { depth: LOWEST, title }
      : undefined;
  }
  const title = excerpt(withoutMarks(plainTextOf(block)), MAX_TITLE);
  // A title is plain text: a card shows no markup, and Runsheet's own layout fills in no value there.
  const isPlainHeading = source.replace(/^#+ +/, '') === title && !/[$@{*~<[\\]/.test(title);
  return { depth: block.depth, title, isPlainHeading };
}

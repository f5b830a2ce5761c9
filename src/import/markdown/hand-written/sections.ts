// Divides a text into a tree of sections, by its headings and its XML-like tags.
import { MAX_NESTING } from '../../../workflow/limits.ts';
import { excerpt } from '../../../workflow/values.ts';
import { type Markdown, type ParsedBlock, parseBlocks, plainTextOf, sourceOf } from '../parse.ts';
import {
  isStepOrPhase,
  NUMBERED_TITLE,
  PROCEDURE_TITLE,
  REFERENCE_TITLE,
  titleFromText,
  withoutMarks,
} from './titles.ts';

interface Heading {
  depth: number;
  title: string;
  /** The heading has no markup or variables, so its text can be edited as a step's title. */
  isPlainHeading?: boolean;
  /** The name of the tag that opens it. */
  tag?: string;
}

export interface Section extends Heading {
  /** Counted from 0. */
  line: number;
  /** The line of its closing tag. */
  lastLine?: number;
  blocks: ParsedBlock[];
  sections: Section[];
}

const MAX_TITLE = 80;
/** Bold words and tags rank below every heading. */
const LOWEST_DEPTH = 7;
/** An opening or closing tag that is alone on its line. It captures the slash and the name. */
const TAG_LINE = /(?<=^ {0,3})<(\/?)([A-Za-z][\w-]*)(?: [^<>\n]*)?>(?= *$)/gm;

export const lineOf = (block: ParsedBlock): number => (block.position?.start.line ?? 1) - 1;

/** Whether a section is background material, such as rules or examples. The document's own title never is. */
export const isReference = ({ title, depth }: Section): boolean => depth > 1 && REFERENCE_TITLE.test(title);

/**
 * Markdown treats the lines after a tag as HTML, up to the next blank line. So each tag is replaced by a horizontal
 * rule of the same length, and those lines are parsed as usual.
 */
function blocksWithTagsAsRules({ text, bodyStart, blocks }: Markdown): ParsedBlock[] {
  const ruled = text.replace(TAG_LINE, (tag) => '*'.repeat(tag.length));
  return ruled === text ? blocks : parseBlocks(ruled, bodyStart);
}

/** The section that holds the whole text, which begins at `line`. */
export function sectionsOf(markdown: Markdown, line: number): Section {
  const top: Section = { line, depth: 0, title: '', blocks: [], sections: [] };
  const blocks = blocksWithTagsAsRules(markdown);
  const tags = tagsAmong(markdown, blocks);

  // The sections that contain the current block, outermost first.
  const open = [top];
  for (const block of blocks) {
    const tag = tags.get(block);
    if (tag?.isClosing) closeTag(open, tag.name, lineOf(block));
    // Tags beyond the limit of nesting open no section, because the tree is later walked by recursion.
    const opensTag = tag && !tag.isClosing && open.length < MAX_NESTING;
    const heading = opensTag ? headingOfTag(tag) : headingOf(markdown, block, open);
    if (heading) openSection(open, { ...heading, line: lineOf(block), blocks: [], sections: [] });
    else open.at(-1)?.blocks.push(block);
  }
  return top;
}

/** Ends the innermost open section with this tag, and the sections inside it. */
function closeTag(open: Section[], name: string, line: number): void {
  const section = open.findLast(({ tag }) => tag === name);
  if (!section) return;
  section.lastLine = line;
  open.splice(open.indexOf(section));
}

function openSection(open: Section[], section: Section): void {
  if (!section.tag) {
    // A heading ends the sections of its rank and below, but only a closing tag ends a tag's section.
    const parentIndex = open.findLastIndex(({ tag, depth }) => tag || depth < section.depth);
    open.splice(parentIndex + 1);
  }
  open.at(-1)?.sections.push(section);
  open.push(section);
}

interface Tag {
  source: string;
  name: string;
  isClosing: boolean;
}

/** The blocks that are tags. An opening tag counts only if a closing one comes later. */
function tagsAmong(markdown: Markdown, blocks: ParsedBlock[]): Map<ParsedBlock, Tag> {
  const tags = new Map<ParsedBlock, Tag>();
  const closedLater = new Set<string>();
  for (const block of blocks.toReversed()) {
    const tag = tagAt(markdown, block);
    if (tag?.isClosing) closedLater.add(tag.name);
    if (tag && closedLater.has(tag.name)) tags.set(block, tag);
  }
  return tags;
}

/** The tag, such as `<steps>` or `</steps>`, that the block is in the original text. */
function tagAt(markdown: Markdown, block: ParsedBlock): Tag | undefined {
  // `blocksWithTagsAsRules` has made each line with a tag parse as a horizontal rule.
  if (block.type !== 'thematicBreak') return undefined;
  const [match] = sourceOf(markdown, block).matchAll(TAG_LINE);
  if (!match) return undefined;
  const [source, slash, name = ''] = match;
  return { source, name, isClosing: slash === '/' };
}

function headingOfTag({ source, name }: Tag): Heading {
  const words = /\b(?:name|title|goal)="([^"]+)"/.exec(source)?.[1] ?? name;
  const title = words.replaceAll('_', ' ').replace(/^\w/, (letter) => letter.toUpperCase());
  return { depth: LOWEST_DEPTH, title: excerpt(title, MAX_TITLE), tag: name };
}

/** A word, a number and a separator, as in "Step 2:" or "Phase 1 -". */
const NUMBERED_LABEL = /^\S+ \d+ ?[:.–—-]/;

/** Whether a tag or a real heading opens the section. The document's own title does not count. */
const isTagOrSubheading = ({ tag, depth }: Section): boolean => Boolean(tag) || (depth > 1 && depth < LOWEST_DEPTH);

/**
 * A paragraph that begins with "Step 2: …", in bold or not, counts as a heading. So does "**2. …**", unless the heading
 * or tag above it is about something other than a procedure.
 */
function headingOfParagraph(source: string, enclosing: Section[]): Heading | undefined {
  const startsWithLabel = source.startsWith('**') || NUMBERED_LABEL.test(source);
  if (!startsWithLabel) return undefined;
  const title = titleFromText(source);
  const parent = enclosing.findLast(isTagOrSubheading);
  const isUnderOtherTopic = parent !== undefined && !PROCEDURE_TITLE.test(parent.title);
  const isHeading = isStepOrPhase(title) || (NUMBERED_TITLE.test(title) && !isUnderOtherTopic);
  return isHeading ? { depth: LOWEST_DEPTH, title } : undefined;
}

/** Returns undefined if the block begins no section. `open` are the sections around it. */
function headingOf(markdown: Markdown, block: ParsedBlock, open: Section[]): Heading | undefined {
  if (block.type === 'paragraph') return headingOfParagraph(sourceOf(markdown, block), open);
  if (block.type !== 'heading') return undefined;
  const title = excerpt(withoutMarks(plainTextOf(block)), MAX_TITLE);
  const isWrittenAsTitle = sourceOf(markdown, block).replace(/^#+ +/, '') === title;
  // A step's title is plain text, so a heading with markup or a variable has to stay in the step's prompt.
  const hasMarkupOrVariable = /[$@{*~<[\\]/.test(title);
  const isPlainHeading = isWrittenAsTitle && !hasMarkupOrVariable;
  return { depth: block.depth, title, isPlainHeading };
}

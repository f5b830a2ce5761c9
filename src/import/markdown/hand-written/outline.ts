// Finds where the steps of a hand-written text begin. That decides only what the canvas shows, never what is exported.
import { type Markdown, type ParsedBlock, sourceOf } from '../parse.ts';
import { lineOf, type Section, sectionsOf } from './sections.ts';
import {
  ACTION_TITLE,
  isStepOrPhase,
  NUMBERED_TITLE,
  PHASE_TITLE,
  PROCEDURE_TITLE,
  REFERENCE_TITLE,
  STEP_TITLE,
  titleFromText,
} from './titles.ts';

export interface Part {
  /** Its first line, counted from 0. It ends where the next part begins. */
  line: number;
  title: string;
  isStep: boolean;
  /** Its first line is a heading with exactly the text of its title. */
  isTitleLine?: boolean;
  /** It introduces the steps that follow, as the heading above them does. */
  isLeadIn?: boolean;
  /** The phase that holds it. */
  group?: { title: string };
}

/** A list that no title or sentence announces must have this share of the lines to count as the steps. */
const MAIN_LIST_SHARE = 0.3;
const LIST_MARK = /^(?:\d+[.)]|[-*+])\s*/;

const lineAfter = (block: ParsedBlock): number => block.position?.end.line ?? 0;
const isStepTag = ({ tag = '' }: Section): boolean => /^step[-_]?\d*$/i.test(tag);
const isNumbered = (section: Section): boolean =>
  isStepTag(section) || isStepOrPhase(section.title) || NUMBERED_TITLE.test(section.title);

/** A line that only closes or separates, such as `</steps>` or `---`. */
const FILLER = /^(?:<\/[\w-]+>|[-*_]{3,})?$/;

/**
 * Finds the steps. Each ends where the next begins, and the text before the first becomes the instructions. Any later
 * text that is not one of the author's steps joins the next step or becomes a step, so the canvas shows it in its place.
 */
export function findSteps(markdown: Markdown, firstLine: number): Part[] {
  const lines = markdown.text.split('\n');
  const parts = partsOf(markdown, firstLine);
  const steps: Part[] = [];
  let leadInLine: number | undefined;
  let isInOtherText = false;
  for (const [index, part] of parts.entries()) {
    const ownLines = lines.slice(part.line, parts[index + 1]?.line).map((line) => line.trim());
    const offset = ownLines.findIndex((line) => (part.isStep ? line !== '' : !FILLER.test(line)));
    if (offset < 0 || (!part.isStep && steps.length === 0)) continue;
    const line = part.line + offset;
    if (part.isStep) {
      steps.push(leadInLine === undefined ? { ...part, line } : { ...part, line: leadInLine, isTitleLine: false });
      leadInLine = undefined;
      isInOtherText = false;
    } else if (part.isLeadIn || leadInLine !== undefined) {
      leadInLine ??= line;
    } else if (!isInOtherText) {
      const firstWords = ownLines[offset]?.replace(/^[#>*-]+ /, '') ?? '';
      steps.push({ ...part, line, title: part.title || titleFromText(firstWords) });
      isInOtherText = true;
    }
  }
  return steps.length > 0 ? steps : [{ line: firstLine, title: '', isStep: true }];
}

function partsOf(markdown: Markdown, firstLine: number): Part[] {
  const top = sectionsOf(markdown, firstLine);
  const byHeadings = partsByHeadings(top);
  if (countSteps(top) > 1 || byHeadings.some(({ group }) => group)) return byHeadings;
  const heading = top.sections.find(({ depth }) => depth === 1);
  return partsByList(markdown, top) ?? [{ line: firstLine, title: heading?.title ?? '', isStep: true }];
}

/** How many numbered sections there are, not counting those inside another or among rules and examples. */
function countSteps({ sections }: Section): number {
  let count = 0;
  for (const section of sections) {
    if (isNumbered(section)) count += 1;
    else if (!isReference(section)) count += countSteps(section);
  }
  return count;
}

const isReference = ({ title, depth }: Section): boolean => depth > 1 && REFERENCE_TITLE.test(title);

function partOf({ line, title, isPlainHeading }: Section, isStep: boolean): Part {
  return { line, title, isStep, isTitleLine: isPlainHeading };
}

function partsByHeadings(parent: Section): Part[] {
  const holdsSteps = parent.sections.map((one) => isNumbered(one) || (!isReference(one) && countSteps(one) > 0));
  const first = holdsSteps.indexOf(true);
  const last = holdsSteps.lastIndexOf(true);
  const parts = parent.sections.flatMap((section, index): Part[] => {
    if (!holdsSteps[index]) {
      const isBetween = index > first && index < last && !isReference(section);
      return [partOf(section, isBetween || ACTION_TITLE.test(section.title))];
    }
    const isOneOfSeveral = first !== last && !isNumbered(section) && !section.sections.some(isPhase);
    if (isNumbered(section) || isOneOfSeveral) return stepsOfSection(section);
    return partsByHeadings(section);
  });
  const closingTag = parent.lastLine === undefined ? [] : [{ line: parent.lastLine, title: '', isStep: false }];
  return [{ ...partOf(parent, false), isLeadIn: true }, ...parts, ...closingTag];
}

const isPhase = ({ title }: Section): boolean => PHASE_TITLE.test(title);

/**
 * One step, or a group if it is a phase that holds steps. The phase's own text then opens its first step.
 * Groups do not nest, so the steps of an inner phase join the outer one.
 */
function stepsOfSection(section: Section): Part[] {
  const inner = section.sections.filter(isNumbered);
  const holdsNamedSteps = inner.some(({ title }) => isStepOrPhase(title));
  // Numbers inside a step are its details. "2. Build" is a phase only if it holds something like "Step 1".
  const isOneStep =
    isStepTag(section) || STEP_TITLE.test(section.title) || (NUMBERED_TITLE.test(section.title) && !holdsNamedSteps);
  if (inner.length === 0 || isOneStep) return [partOf(section, true)];

  const group = { title: section.title };
  return inner.flatMap(stepsOfSection).map((part, index) => {
    if (index > 0) return { ...part, group };
    return { ...part, group, line: section.line, isTitleLine: false };
  });
}

const allSections = (section: Section): Section[] => [section, ...section.sections.flatMap(allSections)];

const titleOfItem = (markdown: Markdown, item: ParsedBlock): string =>
  titleFromText(sourceOf(markdown, item).replace(LIST_MARK, ''));

/** The items of each numbered list. A list that continues its numbers after a fence or a remark is the same list. */
function numberedLists(markdown: Markdown, { blocks }: Section): ParsedBlock[][] {
  const lists: { next: number; items: ParsedBlock[] }[] = [];
  for (const block of blocks) {
    if (block.type !== 'list') continue;
    if (!block.ordered && !block.children.every((item) => isStepOrPhase(titleOfItem(markdown, item)))) continue;
    const start = block.start ?? 1;
    if (lists.at(-1)?.next !== start) lists.push({ next: start, items: [] });
    const list = lists.at(-1);
    if (!list) continue;
    for (const item of block.children) list.items.push(item);
    list.next += block.children.length;
  }
  return lists.map(({ items }) => items).filter(({ length }) => length > 1);
}

interface CandidateList {
  section: Section;
  items: ParsedBlock[];
  firstLine: number;
  /** Its share of the text's lines, plus 1 if a title or a sentence announces it. */
  weight: number;
}

function candidateLists(markdown: Markdown, section: Section, lineCount: number): CandidateList[] {
  return numberedLists(markdown, section).map((items, index) => {
    const firstLine = lineOf(items[0] as ParsedBlock);
    const share = (lineAfter(items.at(-1) as ParsedBlock) - firstLine) / lineCount;
    const blockAbove = index === 0 ? section.blocks.findLast((block) => lineOf(block) < firstLine) : undefined;
    const followsMentionOfSteps = blockAbove !== undefined && /\bsteps\b/i.test(sourceOf(markdown, blockAbove));
    const isAnnounced = PROCEDURE_TITLE.test(section.title) || followsMentionOfSteps;
    return { section, items, firstLine, weight: isAnnounced ? share + 1 : share };
  });
}

/** Makes a step of each item of the main list. Returns undefined if the text has no such list. */
function partsByList(markdown: Markdown, top: Section): Part[] | undefined {
  const sections = allSections(top);
  const lineCount = markdown.text.trimEnd().split('\n').length - top.line;
  const [main] = sections
    .filter((section) => !isReference(section))
    .flatMap((section) => candidateLists(markdown, section, lineCount))
    .filter(({ weight }) => weight >= MAIN_LIST_SHARE)
    .sort((a, b) => b.weight - a.weight);
  if (!main) return undefined;
  const steps = main.items.map((item) => ({ line: lineOf(item), title: titleOfItem(markdown, item), isStep: true }));
  const textAfterList = {
    line: lineAfterLastItem(markdown, main.section, main.items.at(-1) as ParsedBlock),
    title: '',
    isStep: false,
  };
  const others = sections
    .filter(({ depth }) => depth <= Math.max(2, main.section.depth))
    .filter(({ line }) => line <= main.firstLine || line >= textAfterList.line)
    .map((section) => ({
      ...partOf(section, section !== main.section && section.depth > 1 && ACTION_TITLE.test(section.title)),
      isLeadIn: section === main.section,
    }));
  return [textAfterList, ...others, ...steps].sort((a, b) => a.line - b.line);
}

/** The last item includes the code fences that follow it, indented or not, and any block that it introduces with a colon. */
function lineAfterLastItem(markdown: Markdown, { blocks }: Section, item: ParsedBlock): number {
  let last = item;
  for (const block of blocks.filter((one) => lineOf(one) >= lineAfter(item))) {
    const endsWithColon = /[:：]\**\s*$/.test(sourceOf(markdown, last).slice(-10));
    if (block.type !== 'code' && !endsWithColon) break;
    last = block;
  }
  return lineAfter(last);
}

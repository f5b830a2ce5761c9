// Finds where the steps of a hand-written text begin. That decides only what the canvas shows, never what is exported.
import { type Block, type Markdown, sourceOf } from '../parse.ts';
import { lineOf, type Section, sectionsOf } from './sections.ts';
import { ACTION, isNamed, leadOf, NUMBERED, PHASE, PROCEDURE, REFERENCE, STEP } from './titles.ts';

export interface Part {
  /** Its first line, counted from 0. It ends where the next part begins. */
  line: number;
  title: string;
  isStep: boolean;
  /** Its first line is a heading that says no more than the title. */
  isTitleLine?: boolean;
  /** It leads into the steps that follow, as the heading above them does. */
  isLeadIn?: boolean;
  /** The phase that holds it. */
  group?: { title: string };
}

/** A list under no such title is the procedure only if it is this much of the text. */
const MAIN_LIST_SHARE = 0.3;
const LIST_MARK = /^(?:\d+[.)]|[-*+])\s*/;

const lineAfter = (block: Block): number => block.position?.end.line ?? 0;
const isStepTag = ({ tag = '' }: Section): boolean => /^step[-_]?\d*$/i.test(tag);
const isNumbered = (section: Section): boolean =>
  isStepTag(section) || isNamed(section.title) || NUMBERED.test(section.title);

/** A line that only closes or separates, such as `</steps>` or `---`. */
const FILLER = /^(?:<\/[\w-]+>|[-*_]{3,})?$/;

/**
 * The steps, each of which ends where the next begins. What lies before the first holds throughout. Any later text
 * that is no step of the author's opens the next step or becomes one, so that it keeps its place on the canvas too.
 */
export function findSteps(markdown: Markdown, firstLine: number): Part[] {
  const lines = markdown.text.split('\n');
  const parts = partsOf(markdown, firstLine);
  const steps: Part[] = [];
  let leadIn: number | undefined;
  let isInOtherText = false;
  for (const [index, part] of parts.entries()) {
    const own = lines.slice(part.line, parts[index + 1]?.line).map((line) => line.trim());
    const offset = own.findIndex((line) => (part.isStep ? line !== '' : !FILLER.test(line)));
    if (offset < 0 || (!part.isStep && steps.length === 0)) continue;
    const line = part.line + offset;
    if (part.isStep) {
      steps.push(leadIn === undefined ? { ...part, line } : { ...part, line: leadIn, isTitleLine: false });
      leadIn = undefined;
      isInOtherText = false;
    } else if (part.isLeadIn || leadIn !== undefined) {
      leadIn ??= line;
    } else if (!isInOtherText) {
      const firstWords = own[offset]?.replace(/^[#>*-]+ /, '') ?? '';
      steps.push({ ...part, line, title: part.title || leadOf(firstWords) });
      isInOtherText = true;
    }
  }
  return steps.length > 0 ? steps : [{ line: firstLine, title: '', isStep: true }];
}

function partsOf(markdown: Markdown, firstLine: number): Part[] {
  const top = sectionsOf(markdown, firstLine);
  const byHeadings = partsByHeadings(top);
  if (stepsIn(top) > 1 || byHeadings.some(({ group }) => group)) return byHeadings;
  const heading = top.sections.find(({ depth }) => depth === 1);
  return partsByList(markdown, top) ?? [{ line: firstLine, title: heading?.title ?? '', isStep: true }];
}

/** How many numbered sections there are, not counting those inside another or among rules and examples. */
function stepsIn({ sections }: Section): number {
  return sections.reduce((sum, one) => sum + (isNumbered(one) ? 1 : isReference(one) ? 0 : stepsIn(one)), 0);
}

const isReference = ({ title, depth }: Section): boolean => depth > 1 && REFERENCE.test(title);

function partOf({ line, title, isPlainHeading }: Section, isStep: boolean): Part {
  return { line, title, isStep, isTitleLine: isPlainHeading };
}

function partsByHeadings(parent: Section): Part[] {
  const holdsSteps = parent.sections.map((one) => isNumbered(one) || (!isReference(one) && stepsIn(one) > 0));
  const [first, last] = [holdsSteps.indexOf(true), holdsSteps.lastIndexOf(true)];
  const parts = parent.sections.flatMap((section, index): Part[] => {
    if (!holdsSteps[index]) {
      const isBetween = index > first && index < last && !isReference(section);
      return [partOf(section, isBetween || ACTION.test(section.title))];
    }
    const isOneOfSeveral = first !== last && !isNumbered(section) && !section.sections.some(isPhase);
    if (isNumbered(section) || isOneOfSeveral) return stepsOf(section);
    return partsByHeadings(section);
  });
  const closingTag = parent.lastLine === undefined ? [] : [{ line: parent.lastLine, title: '', isStep: false }];
  return [{ ...partOf(parent, false), isLeadIn: true }, ...parts, ...closingTag];
}

const isPhase = ({ title }: Section): boolean => PHASE.test(title);

/**
 * One step, or a group if it is a phase that holds steps. The phase's own text then opens its first step.
 * Groups do not nest, so the steps of an inner phase join the outer one.
 */
function stepsOf(section: Section): Part[] {
  const inner = section.sections.filter(isNumbered);
  const holdsNamed = inner.some(({ title }) => isNamed(title));
  if (
    inner.length === 0 ||
    isStepTag(section) ||
    STEP.test(section.title) ||
    (NUMBERED.test(section.title) && !holdsNamed)
  ) {
    return [partOf(section, true)];
  }
  const group = { title: section.title };
  return inner.flatMap(stepsOf).map((part, index) => ({
    ...part,
    group,
    ...(index === 0 && { line: section.line, isTitleLine: false }),
  }));
}

const everySection = (section: Section): Section[] => [section, ...section.sections.flatMap(everySection)];

const titleOfItem = (markdown: Markdown, item: Block): string =>
  leadOf(sourceOf(markdown, item).replace(LIST_MARK, ''));

/** The items of each numbered list. A list that goes on counting after a fence or a remark is the same list. */
function numberedLists(markdown: Markdown, { blocks }: Section): Block[][] {
  const lists: { next: number; items: Block[] }[] = [];
  for (const block of blocks) {
    if (block.type !== 'list') continue;
    if (!block.ordered && !block.children.every((item) => isNamed(titleOfItem(markdown, item)))) continue;
    const start = block.start ?? 1;
    if (lists.at(-1)?.next !== start) lists.push({ next: start, items: [] });
    const list = lists.at(-1);
    if (!list) continue;
    for (const item of block.children) list.items.push(item);
    list.next += block.children.length;
  }
  return lists.map(({ items }) => items).filter(({ length }) => length > 1);
}

function partsByList(markdown: Markdown, top: Section): Part[] | undefined {
  const sections = everySection(top);
  const allLines = markdown.text.trimEnd().split('\n').length - top.line;
  const [main] = sections
    .filter((section) => !isReference(section))
    .flatMap((section) =>
      numberedLists(markdown, section).map((items, index) => {
        const [from, to] = [lineOf(items[0] as Block), lineAfter(items.at(-1) as Block)];
        const lead = index === 0 ? section.blocks.findLast((block) => lineOf(block) < from) : undefined;
        const isAnnounced = PROCEDURE.test(section.title) || (lead && /\bsteps\b/i.test(sourceOf(markdown, lead)));
        return { section, items, from, weight: (to - from) / allLines + (isAnnounced ? 1 : 0) };
      }),
    )
    .filter(({ weight }) => weight >= MAIN_LIST_SHARE)
    .sort((a, b) => b.weight - a.weight);
  if (!main) return undefined;
  const steps = main.items.map((item) => ({ line: lineOf(item), title: titleOfItem(markdown, item), isStep: true }));
  const rest = {
    line: lineAfterLastItem(markdown, main.section, main.items.at(-1) as Block),
    title: '',
    isStep: false,
  };
  const others = sections
    .filter(({ depth }) => depth <= Math.max(2, main.section.depth))
    .filter(({ line }) => line <= main.from || line >= rest.line)
    .map((section) => ({
      ...partOf(section, section !== main.section && section.depth > 1 && ACTION.test(section.title)),
      isLeadIn: section === main.section,
    }));
  return [rest, ...others, ...steps].sort((a, b) => a.line - b.line);
}

/** An item owns the fences that follow it, indented or not, and whatever its closing colon announces. */
function lineAfterLastItem(markdown: Markdown, { blocks }: Section, item: Block): number {
  let last = item;
  for (const block of blocks.filter((one) => lineOf(one) >= lineAfter(item))) {
    if (block.type !== 'code' && !/[:：]\**\s*$/.test(sourceOf(markdown, last).slice(-10))) break;
    last = block;
  }
  return lineAfter(last);
}

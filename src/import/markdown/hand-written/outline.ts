// Divides hand-written text into steps and what holds throughout. Every line belongs to exactly one part.
import { excerpt } from '../../../workflow/values.ts';
import { type Block, type Markdown, sourceOf, wordsOf } from '../parse.ts';

export interface Part {
  /** Its first line, counted from 0. It ends where the next part begins. */
  line: number;
  title: string;
  isStep: boolean;
  /** Its first line is a heading that says no more than the title. */
  isTitleLine?: boolean;
  /** The phase that holds it. */
  group?: { title: string };
}

interface Section {
  line: number;
  depth: number;
  title: string;
  isPlainHeading: boolean;
  blocks: Block[];
  sections: Section[];
}

const NUMBER = String.raw`\s*#?(?:\d|[０-９一二三四五六七八九十]|(?:[IVX]+|[A-H]|one|two|three|four|five|six|seven|eight|nine|ten)(?=$|\s*[:.)–—-]))`;
const PHASE = new RegExp(
  `^\\P{L}*(?:phase|stage|fase|etapa|этап|фаза|フェーズ|阶段|階段)${NUMBER}|^第.{1,3}(?:阶段|階段|段階)`,
  'iu',
);
const STEP = new RegExp(
  `^\\P{L}*(?:step|schritt|étape|paso|passo|stap|krok|шаг|ステップ|手順|步骤|步驟|단계)${NUMBER}|^第.{1,3}步|^\\d+ ?단계`,
  'iu',
);
const NUMBERED = /^\d{1,3}(?:\.\d{1,3})*[a-z]?(?:[.):、]|(?<=\.\d+) )/;
/** Titles of what is to be known, whatever their place or number. */
const REFERENCE =
  /^\P{L}*(?:\w+ ){0,2}(?:rules|principles|guidelines|constraints|notes|tips|examples?|references?|overview|context|configuration|practices|patterns|pitfalls|mistakes|troubleshooting|faq|anti-patterns|error handling)\P{L}*$/iu;
/** Titles of what is to be done, before or after the numbered steps. */
const ACTION =
  /^\P{L}*(?:mandatory |required )?(?:pre-\w+|preflight|set ?up|preparation|before you|post-\w+|final|finish|completion\b(?! crit)|wrap.?up|clean ?up)/iu;
const PROCEDURE = /step|workflow|process|procedure|instruction|task|outline|how to|手順|步骤/i;
/** A list under no such title is the procedure only if it is this much of the text. */
const MAIN_LIST_SHARE = 0.3;
const MAX_TITLE = 80;

const lineOf = (block: Block): number => (block.position?.start.line ?? 1) - 1;
const lineAfter = (block: Block): number => block.position?.end.line ?? 0;
const withoutMarks = (text: string): string => text.replace(/\*\*|`/g, '').trim();
const isNamed = (title: string): boolean => PHASE.test(title) || STEP.test(title);
const isNumbered = ({ title }: Section): boolean => isNamed(title) || (NUMBERED.test(title) && !REFERENCE.test(title));

export function partsOf(markdown: Markdown, firstLine: number): Part[] {
  const top = sectionsOf(markdown, firstLine);
  const byHeadings = partsByHeadings(top);
  if (stepsIn(top) > 1 || byHeadings.some(({ group }) => group)) return byHeadings;
  return partsByList(markdown, top) ?? [{ line: firstLine, title: '', isStep: true }];
}

function sectionsOf(markdown: Markdown, line: number): Section {
  const top: Section = { line, depth: 0, title: '', isPlainHeading: false, blocks: [], sections: [] };
  let open = [top];
  for (const block of markdown.blocks) {
    const heading = headingOf(markdown, block);
    if (!heading) {
      open.at(-1)?.blocks.push(block);
      continue;
    }
    const section = { ...heading, line: lineOf(block), blocks: [], sections: [] };
    open = open.filter(({ depth }) => depth < section.depth);
    open.at(-1)?.sections.push(section);
    open.push(section);
  }
  return top;
}

/** A paragraph that begins "**Step 2: …**" serves as the lowest heading. */
function headingOf(markdown: Markdown, block: Block): Pick<Section, 'depth' | 'title' | 'isPlainHeading'> | undefined {
  if (block.type !== 'heading' && block.type !== 'paragraph') return undefined;
  const source = sourceOf(markdown, block);
  if (block.type === 'paragraph') {
    const title = leadOf(source);
    const isLabel = source.startsWith('**') || /^\S+ \d+ ?[:.–—-]/.test(source);
    return isLabel && isNamed(title) ? { depth: 7, title, isPlainHeading: false } : undefined;
  }
  const title = excerpt(withoutMarks(wordsOf(block)), MAX_TITLE);
  // The export escapes markup in a title, and fills in no value there.
  const isPlainHeading = source.replace(/^#+ +/, '') === title && !/[$@{*_~<[\\]/.test(title);
  return { depth: block.depth, title, isPlainHeading };
}

/** The bold words that a text begins with, or else the start of its first sentence. */
function leadOf(text: string): string {
  const [line = ''] = text.slice(0, 400).split('\n');
  const lead = /^\*\*(.{10,}?)\*\*/.exec(line)?.[1] ?? line.replace(/(?<=\S{3})[.。](?: .*|$)/, '');
  const words = withoutMarks(lead).replace(/[:：]$/, '');
  return words.length > 50 ? `${words.slice(0, 50).replace(/\s+\S*$|\p{Cs}$/u, '')}…` : words;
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
  return [partOf(parent, false), ...parts];
}

const isPhase = ({ title }: Section): boolean => PHASE.test(title);

/**
 * One step, or a group if it is a phase that holds steps. The phase's own text then opens its first step.
 * Groups do not nest, so the steps of an inner phase join the outer one.
 */
function stepsOf(section: Section): Part[] {
  const inner = section.sections.filter(isNumbered);
  const holdsNamed = inner.some(({ title }) => isNamed(title));
  if (inner.length === 0 || STEP.test(section.title) || (NUMBERED.test(section.title) && !holdsNamed)) {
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

/** The items of each numbered list. A list that goes on counting after a fence or a remark is the same list. */
function numberedLists({ blocks }: Section): Block[][] {
  const lists: { next: number; items: Block[] }[] = [];
  for (const block of blocks) {
    if (block.type !== 'list' || !block.ordered) continue;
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
      numberedLists(section).map((items, index) => {
        const [from, to] = [lineOf(items[0] as Block), lineAfter(items.at(-1) as Block)];
        const lead = index === 0 ? section.blocks.findLast((block) => lineOf(block) < from) : undefined;
        const isAnnounced = PROCEDURE.test(section.title) || (lead && /\bsteps\b/i.test(sourceOf(markdown, lead)));
        return { section, items, weight: (to - from) / allLines + (isAnnounced ? 1 : 0) };
      }),
    )
    .filter(({ weight }) => weight >= MAIN_LIST_SHARE)
    .sort((a, b) => b.weight - a.weight);
  if (!main) return undefined;
  const steps = main.items.map((item) => {
    const title = leadOf(sourceOf(markdown, item).replace(/^\d+[.)]\s*/, ''));
    return { line: lineOf(item), title, isStep: true };
  });
  const others = sections
    .filter(({ depth }) => depth <= Math.max(2, main.section.depth))
    .map((section) => partOf(section, section !== main.section && section.depth > 1 && ACTION.test(section.title)));
  const rest = {
    line: lineAfterLastItem(markdown, main.section, main.items.at(-1) as Block),
    title: main.section.title,
    isStep: false,
  };
  return [...others, ...steps, rest].sort((a, b) => a.line - b.line);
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

// Finds the steps of a text that has no numbered headings, in its main numbered list.
import { type Markdown, type ParsedBlock, sourceOf } from '../parse.ts';
import { type Part, partOf } from './part.ts';
import { isReference, lineOf, type Section } from './sections.ts';
import { ACTION_TITLE, isStepOrPhase, PROCEDURE_TITLE, titleFromText } from './titles.ts';

/** A list that no title or sentence announces must have this share of the lines to count as the steps. */
const MAIN_LIST_SHARE = 0.3;
/** No share is greater than 1, so with this bonus an announced list ranks above every other. */
const ANNOUNCED_BONUS = 1;
/** The depth of a `##` heading. A `#` heading is the document's title. */
const MAIN_HEADING_DEPTH = 2;
const LIST_MARK = /^(?:\d+[.)]|[-*+])\s*/;

const lineAfter = (block: ParsedBlock): number => block.position?.end.line ?? 0;

const allSections = (section: Section): Section[] => [section, ...section.sections.flatMap(allSections)];

const titleOfItem = (markdown: Markdown, item: ParsedBlock): string =>
  titleFromText(sourceOf(markdown, item).replace(LIST_MARK, ''));

/**
 * The items of each numbered list that has two or more. A list that continues its numbers after a fence or a remark is
 * the same list. Bullets count as numbered if each has a title such as "Step 1" or "Phase 2".
 */
function numberedLists(markdown: Markdown, { blocks }: Section): ParsedBlock[][] {
  const lists: ParsedBlock[][] = [];
  let nextNumber: number | undefined;
  for (const block of blocks) {
    if (block.type !== 'list') continue;
    const isNumbered = block.ordered || block.children.every((item) => isStepOrPhase(titleOfItem(markdown, item)));
    if (!isNumbered) continue;
    const firstNumber = block.start ?? 1;
    const continuesLastList = firstNumber === nextNumber;
    if (!continuesLastList) lists.push([]);
    for (const item of block.children) lists.at(-1)?.push(item);
    nextNumber = firstNumber + block.children.length;
  }
  return lists.filter(({ length }) => length > 1);
}

interface CandidateList {
  section: Section;
  items: ParsedBlock[];
  firstLine: number;
  /** Its share of the text's lines, plus `ANNOUNCED_BONUS` if a title or a sentence announces it. */
  weight: number;
}

/**
 * Weighs each numbered list of a section by how likely it is to hold the steps. The weight is the list's share of the
 * text's lines, plus a bonus if the section's title or the text above the list announces steps.
 */
function candidateLists(markdown: Markdown, section: Section, bodyLineCount: number): CandidateList[] {
  return numberedLists(markdown, section).map((items, index) => {
    const firstLine = lineOf(items[0] as ParsedBlock);
    const share = (lineAfter(items.at(-1) as ParsedBlock) - firstLine) / bodyLineCount;
    // A sentence such as "Follow these steps:" counts only above the first list of a section.
    const blockAbove = index === 0 ? section.blocks.findLast((block) => lineOf(block) < firstLine) : undefined;
    const followsMentionOfSteps = blockAbove !== undefined && /\bsteps\b/i.test(sourceOf(markdown, blockAbove));
    const isAnnounced = PROCEDURE_TITLE.test(section.title) || followsMentionOfSteps;
    return { section, items, firstLine, weight: isAnnounced ? share + ANNOUNCED_BONUS : share };
  });
}

/** The numbered list that most likely holds the steps. Sections of background material are not searched. */
function findMainList(markdown: Markdown, top: Section): CandidateList | undefined {
  const lineCount = markdown.text.trimEnd().split('\n').length;
  const bodyLineCount = lineCount - top.line;
  const [heaviest] = allSections(top)
    .filter((section) => !isReference(section))
    .flatMap((section) => candidateLists(markdown, section, bodyLineCount))
    .filter(({ weight }) => weight >= MAIN_LIST_SHARE)
    .sort((a, b) => b.weight - a.weight);
  return heaviest;
}

/**
 * Divides a text into parts, in the order of their lines: a step for each item of the main list, the text after that
 * list, and the sections around it. Returns undefined if the text has no main list.
 */
export function partsByList(markdown: Markdown, top: Section): Part[] | undefined {
  const main = findMainList(markdown, top);
  if (!main) return undefined;
  const steps = main.items.map((item) => ({ line: lineOf(item), title: titleOfItem(markdown, item), isStep: true }));
  const textAfterList = {
    line: lineAfterLastItem(markdown, main.section, main.items.at(-1) as ParsedBlock),
    title: '',
    isStep: false,
  };
  // Headings outside the list also begin parts, if they are main headings or rank no lower than the list's own.
  const maxDepth = Math.max(MAIN_HEADING_DEPTH, main.section.depth);
  const isOutsideList = (line: number): boolean => line <= main.firstLine || line >= textAfterList.line;
  const headingParts = allSections(top)
    .filter(({ depth, line }) => depth <= maxDepth && isOutsideList(line))
    .map((section) => partOfHeading(section, main.section));
  return [textAfterList, ...headingParts, ...steps].sort((a, b) => a.line - b.line);
}

/** The heading over the main list introduces its first step. Another is a step if its title names an action. */
function partOfHeading(section: Section, sectionWithList: Section): Part {
  if (section === sectionWithList) return partOf(section, { isStep: false, introducesSteps: true });
  const isDocumentTitle = section.depth < MAIN_HEADING_DEPTH;
  return partOf(section, { isStep: !isDocumentTitle && ACTION_TITLE.test(section.title) });
}

/** The colon may be inside bold marks. Only the last characters are searched, because a block can be long. */
const endsWithColon = (text: string): boolean => /[:：]\**\s*$/.test(text.slice(-10));

/** The last item includes the code fences that follow it, indented or not, and any block that it introduces with a colon. */
function lineAfterLastItem(markdown: Markdown, { blocks }: Section, item: ParsedBlock): number {
  let last = item;
  for (const block of blocks.filter((one) => lineOf(one) >= lineAfter(item))) {
    if (block.type !== 'code' && !endsWithColon(sourceOf(markdown, last))) break;
    last = block;
  }
  return lineAfter(last);
}

// Finds the steps of a text that has no numbered headings, in its main numbered list.
import { type Markdown, type ParsedBlock, sourceOf } from '../parse.ts';
import { type Part, partOf } from './part.ts';
import { isReference, lineOf, type Section } from './sections.ts';
import { ACTION_TITLE, isStepOrPhase, PROCEDURE_TITLE, titleFromText } from './titles.ts';

/** A list that no title or sentence announces must have this share of the lines to count as the steps. */
const MAIN_LIST_SHARE = 0.3;
const LIST_MARK = /^(?:\d+[.)]|[-*+])\s*/;

const lineAfter = (block: ParsedBlock): number => block.position?.end.line ?? 0;

const allSections = (section: Section): Section[] => [section, ...section.sections.flatMap(allSections)];

const titleOfItem = (markdown: Markdown, item: ParsedBlock): string =>
  titleFromText(sourceOf(markdown, item).replace(LIST_MARK, ''));

/** The items of each numbered list. A list that continues its numbers after a fence or a remark is the same list. */
function numberedLists(markdown: Markdown, { blocks }: Section): ParsedBlock[][] {
  const lists: ParsedBlock[][] = [];
  let items: ParsedBlock[] = [];
  let nextNumber: number | undefined;
  for (const block of blocks) {
    if (block.type !== 'list') continue;
    const isNumbered = block.ordered || block.children.every((item) => isStepOrPhase(titleOfItem(markdown, item)));
    if (!isNumbered) continue;
    const firstNumber = block.start ?? 1;
    if (firstNumber !== nextNumber) {
      items = [];
      lists.push(items);
    }
    for (const item of block.children) items.push(item);
    nextNumber = firstNumber + block.children.length;
  }
  return lists.filter(({ length }) => length > 1);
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
    // A sentence such as "Follow these steps:" counts only above the first list of a section.
    const blockAbove = index === 0 ? section.blocks.findLast((block) => lineOf(block) < firstLine) : undefined;
    const followsMentionOfSteps = blockAbove !== undefined && /\bsteps\b/i.test(sourceOf(markdown, blockAbove));
    const isAnnounced = PROCEDURE_TITLE.test(section.title) || followsMentionOfSteps;
    return { section, items, firstLine, weight: isAnnounced ? share + 1 : share };
  });
}

/** Makes a step of each item of the main list. Returns undefined if the text has no such list. */
export function partsByList(markdown: Markdown, top: Section): Part[] | undefined {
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
  // The main headings before and after the list also begin parts.
  const headingParts = sections
    .filter(({ depth }) => depth <= Math.max(2, main.section.depth))
    .filter(({ line }) => line <= main.firstLine || line >= textAfterList.line)
    .map((section) => {
      if (section === main.section) return partOf(section, { isStep: false, isLeadIn: true });
      return partOf(section, { isStep: section.depth > 1 && ACTION_TITLE.test(section.title) });
    });
  return [textAfterList, ...headingParts, ...steps].sort((a, b) => a.line - b.line);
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

// Finds where the steps of a hand-written text begin. That decides only what the canvas shows, never what is exported.
import type { Markdown } from '../parse.ts';
import { partsByList } from './main-list.ts';
import { type Part, partOf } from './part.ts';
import { isReference, type Section, sectionsOf } from './sections.ts';
import { ACTION_TITLE, isStepOrPhase, NUMBERED_TITLE, PHASE_TITLE, STEP_TITLE, titleFromText } from './titles.ts';

const isStepTag = ({ tag = '' }: Section): boolean => /^step[-_]?\d*$/i.test(tag);
const isStepOrNumbered = (section: Section): boolean =>
  isStepTag(section) || isStepOrPhase(section.title) || NUMBERED_TITLE.test(section.title);

/** A line that only closes or separates, such as `</steps>` or `---`. */
const FILLER = /^(?:<\/[\w-]+>|[-*_]{3,})?$/;

/**
 * Finds the steps. Each ends where the next begins, and the text before the first becomes the instructions. Any later
 * text that is not one of the author's steps joins the next step or becomes a step, so the canvas shows it in its place.
 */
export function findSteps(markdown: Markdown, firstLine: number): Part[] {
  const lines = markdown.text.split('\n');
  const parts = trimmedToText(partsOf(markdown, firstLine), lines);
  const firstStep = parts.findIndex(({ isStep }) => isStep);
  if (firstStep < 0) return [{ line: firstLine, title: '', isStep: true }];

  const steps: Part[] = [];
  // Where the text that introduces the next step began.
  let leadInLine: number | undefined;
  for (const part of parts.slice(firstStep)) {
    const followsAuthorsStep = steps.at(-1)?.isStep;
    if (part.isStep) {
      steps.push(leadInLine === undefined ? part : startingEarlier(part, leadInLine));
      leadInLine = undefined;
    } else if (part.isLeadIn || leadInLine !== undefined) {
      // This text introduces the next step, so that step will begin here.
      leadInLine ??= part.line;
    } else if (followsAuthorsStep) {
      // Other text becomes a step. Any more such text is skipped here, which leaves its lines in that same step.
      steps.push({ ...part, title: part.title || titleFromLine(lines[part.line]) });
    }
  }
  return steps;
}

/** Extends a part back to `line`, so its heading is no longer its first line. */
const startingEarlier = (part: Part, line: number): Part => ({ ...part, line, isTitleLine: false });

const titleFromLine = (line = ''): string => titleFromText(line.trim().replace(/^[#>*-]+ /, ''));

/** Makes each part begin at its first line of text, and leaves out the parts that have none. */
function trimmedToText(parts: Part[], lines: string[]): Part[] {
  return parts.flatMap((part, index) => {
    const ownLines = lines.slice(part.line, parts[index + 1]?.line).map((line) => line.trim());
    // A line such as `---` or `</steps>` counts as text only in a step. Any other part needs more than that.
    const isText = (line: string): boolean => (part.isStep ? line !== '' : !FILLER.test(line));
    const offset = ownLines.findIndex(isText);
    return offset < 0 ? [] : [{ ...part, line: part.line + offset }];
  });
}

/** Divides the text by its numbered headings, or else by its main list. With neither, it is one step. */
function partsOf(markdown: Markdown, firstLine: number): Part[] {
  const top = sectionsOf(markdown, firstLine);
  const byHeadings = partsByHeadings(top);
  // One numbered heading alone does not show that the headings are the steps, unless it is a phase that holds steps.
  if (countSteps(top) > 1 || byHeadings.some(({ group }) => group)) return byHeadings;
  const heading = top.sections.find(({ depth }) => depth === 1);
  return partsByList(markdown, top) ?? [{ line: firstLine, title: heading?.title ?? '', isStep: true }];
}

/** How many numbered sections there are, not counting those inside another or among rules and examples. */
function countSteps({ sections }: Section): number {
  let count = 0;
  for (const section of sections) {
    if (isStepOrNumbered(section)) count += 1;
    else if (!isReference(section)) count += countSteps(section);
  }
  return count;
}

const holdsSteps = (section: Section): boolean =>
  isStepOrNumbered(section) || (!isReference(section) && countSteps(section) > 0);

/** Divides a section into its own opening text, the parts of each section inside it, and its closing tag. */
function partsByHeadings(parent: Section): Part[] {
  const firstWithSteps = parent.sections.findIndex(holdsSteps);
  const lastWithSteps = parent.sections.findLastIndex(holdsSteps);
  const severalHoldSteps = firstWithSteps !== lastWithSteps;

  function partsOfChild(section: Section, index: number): Part[] {
    if (!holdsSteps(section)) {
      // A section between two steps is a step too, unless it has rules or examples. So is one whose title names work
      // before or after the steps, such as "Setup" or "Clean up".
      const isBetween = index > firstWithSteps && index < lastWithSteps && !isReference(section);
      return [partOf(section, { isStep: isBetween || ACTION_TITLE.test(section.title) })];
    }
    // Several unnumbered sections that hold steps count as phases, unless they have phases inside them.
    const countsAsPhase = severalHoldSteps && !section.sections.some(isPhase);
    if (isStepOrNumbered(section) || countsAsPhase) return stepsOfSection(section);
    // This heading only wraps the steps, as "Instructions" does.
    return partsByHeadings(section);
  }

  const openingText = partOf(parent, { isStep: false, isLeadIn: true });
  // `lastLine` is the line of a closing tag such as `</steps>`. A section under a heading has none.
  const closingTag = parent.lastLine === undefined ? [] : [{ line: parent.lastLine, title: '', isStep: false }];
  return [openingText, ...parent.sections.flatMap(partsOfChild), ...closingTag];
}

const isPhase = ({ title }: Section): boolean => PHASE_TITLE.test(title);

/**
 * One step, or a group if it is a phase that holds steps. The phase's own text then opens its first step.
 * Groups do not nest, so the steps of an inner phase join the outer one.
 */
function stepsOfSection(section: Section): Part[] {
  const inner = section.sections.filter(isStepOrNumbered);
  const holdsNamedSteps = inner.some(({ title }) => isStepOrPhase(title));
  // Numbers inside a step are its details. "2. Build" is a phase only if it holds something like "Step 1".
  const isOneStep =
    isStepTag(section) || STEP_TITLE.test(section.title) || (NUMBERED_TITLE.test(section.title) && !holdsNamedSteps);
  if (inner.length === 0 || isOneStep) return [partOf(section, { isStep: true })];

  const group = { title: section.title };
  const steps = inner.flatMap(stepsOfSection).map((part) => ({ ...part, group }));
  return steps.map((step, index) => (index === 0 ? startingEarlier(step, section.line) : step));
}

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
 * Finds the steps. Each ends where the next begins, and the text before the first becomes the instructions. Later text
 * that introduces steps joins the next one. Any other text becomes a step, so the canvas shows it in its place.
 */
export function findSteps(markdown: Markdown, firstLine: number): Part[] {
  const lines = markdown.text.split('\n');
  const parts = trimmedToText(partsOf(markdown, firstLine), lines);
  const firstStep = parts.findIndex(({ isStep }) => isStep);
  if (firstStep < 0) return [{ line: firstLine, title: '', isStep: true }];

  const starts = withOtherTextJoined(withIntroductionsInSteps(parts.slice(firstStep)));
  return starts.map((part) => (part.isStep ? part : { ...part, title: part.title || titleFromLine(lines[part.line]) }));
}

/** Joins neighbouring parts that are not steps. A part ends where the next begins, so only the first must be kept. */
function withOtherTextJoined(parts: Part[]): Part[] {
  return parts.filter((part, index) => part.isStep || parts[index - 1]?.isStep);
}

/** Makes each step begin at the text that introduces it. The parts from there up to the step are left out. */
function withIntroductionsInSteps(parts: Part[]): Part[] {
  const joined: Part[] = [];
  let introductionLine: number | undefined;
  for (const part of parts) {
    if (part.isStep) {
      joined.push(introductionLine === undefined ? part : startingEarlier(part, introductionLine));
      introductionLine = undefined;
      continue;
    }
    if (part.introducesSteps) introductionLine ??= part.line;
    if (introductionLine === undefined) joined.push(part);
  }
  return joined;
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

  const innerParts = parent.sections.flatMap((section, index) => {
    if (holdsSteps(section)) return partsOfStepHolder(section, { severalHoldSteps });
    const isBetweenSteps = index > firstWithSteps && index < lastWithSteps;
    return [partOfPlainSection(section, { isBetweenSteps })];
  });
  const openingText = partOf(parent, { isStep: false, introducesSteps: true });
  // `lastLine` is the line of a closing tag such as `</steps>`. A section under a heading has none.
  const closingTag = parent.lastLine === undefined ? [] : [{ line: parent.lastLine, title: '', isStep: false }];
  return [openingText, ...innerParts, ...closingTag];
}

const isPhase = ({ title }: Section): boolean => PHASE_TITLE.test(title);

function partsOfStepHolder(section: Section, { severalHoldSteps }: { severalHoldSteps: boolean }): Part[] {
  // Several unnumbered sections that hold steps count as phases, unless they have phases inside them.
  const countsAsPhase = severalHoldSteps && !section.sections.some(isPhase);
  if (isStepOrNumbered(section) || countsAsPhase) return stepsOfSection(section);
  // This heading only wraps the steps, as "Instructions" does.
  return partsByHeadings(section);
}

/** A section that holds no steps may still be one, by its place or by a title such as "Setup" or "Clean up". */
function partOfPlainSection(section: Section, { isBetweenSteps }: { isBetweenSteps: boolean }): Part {
  const isStepByPlace = isBetweenSteps && !isReference(section);
  return partOf(section, { isStep: isStepByPlace || ACTION_TITLE.test(section.title) });
}

/** Whether a section is one step, rather than a phase whose numbered subsections are steps of their own. */
function isOneStep(section: Section, numberedSubsections: Section[]): boolean {
  if (numberedSubsections.length === 0) return true;
  // Numbers inside "Step 2" or `<step>` are only its details.
  const callsItselfStep = isStepTag(section) || STEP_TITLE.test(section.title);
  if (callsItselfStep) return true;
  // A title such as "2. Build" is a step too, unless a subsection has a title such as "Step 1".
  const holdsNamedSteps = numberedSubsections.some(({ title }) => isStepOrPhase(title));
  return NUMBERED_TITLE.test(section.title) && !holdsNamedSteps;
}

/**
 * One step, or a group if it is a phase that holds steps. The phase's own text then opens its first step.
 * Groups do not nest, so the steps of an inner phase join the outer one.
 */
function stepsOfSection(section: Section): Part[] {
  const inner = section.sections.filter(isStepOrNumbered);
  if (isOneStep(section, inner)) return [partOf(section, { isStep: true })];

  const group = { title: section.title };
  const steps = inner.flatMap(stepsOfSection).map((part) => ({ ...part, group }));
  return steps.map((step, index) => (index === 0 ? startingEarlier(step, section.line) : step));
}

// Decides which section of an edited file is which section of the export. If that is ambiguous, it pairs nothing.
import { groupBy, singleSpaced } from '../../workflow/values.ts';
import type { TextBlock } from './blocks.ts';

/** A heading and the blocks under it. The first section of a file has no heading. */
interface ExportSection {
  blocks: TextBlock[];
  /** The export's last `##` heading at or above it. */
  parentHeading: string;
  /** Its heading up to a step's title, such as `### build:`, or `### 2.` in an older export. */
  headingStart: string;
  /** Set for a step: the rest of its heading. */
  title?: string;
}

/** A section of the export, and the same section of the edited file. */
export interface SectionPair {
  exported: ExportSection;
  edited: ExportSection;
}

/** A step's name and then its title. An older export has a number in place of the name. */
const STEP_WITH_TITLE = /^(### (?:\d+\.|Step \d+:|[^\s:]+:)) (.*)/;
const STEP_WITHOUT_TITLE = /^### (?:Step \d+|[^\s:]+)$/;

/** Removes the escapes and the spacing that a formatter may change. */
const normalizeHeading = (heading: string): string => singleSpaced(heading.replaceAll('\\', ''));

/** Only a step's heading gives a title. If it has just a name, the whole heading serves as the title. */
function parseHeading(heading: string): Pick<ExportSection, 'headingStart' | 'title'> {
  const [, headingStart, title] = STEP_WITH_TITLE.exec(heading) ?? [];
  if (headingStart !== undefined) return { headingStart, title };
  if (STEP_WITHOUT_TITLE.test(heading)) return { headingStart: heading, title: heading };
  return { headingStart: heading };
}

/**
 * Splits the blocks into sections, one for each heading. `parentHeadings` holds the export's own `##` headings, so a
 * heading that somebody added starts a section, but is no parent of those below it.
 */
function sectionsOf(blocks: TextBlock[], parentHeadings: Set<string>): ExportSection[] {
  let section: ExportSection = { blocks: [], parentHeading: '', headingStart: '' };
  const sections = [section];
  let parentHeading = '';
  for (const block of blocks) {
    if (block.type === 'heading') {
      const heading = normalizeHeading(block.text);
      if (parentHeadings.has(heading)) parentHeading = heading;
      section = { blocks: [], parentHeading, ...parseHeading(heading) };
      sections.push(section);
    }
    section.blocks.push(block);
  }
  return sections;
}

const isStep = ({ title }: ExportSection): boolean => title !== undefined;

const keyOfHeadingStart = (section: ExportSection): string => `${section.parentHeading}\n${section.headingStart}`;
const keyOfTitle = (section: ExportSection): string => `${section.parentHeading}\n${section.title}`;
const keyOfWholeHeading = (section: ExportSection): string => `${keyOfHeadingStart(section)} ${section.title}`;

/** The texts that identify a step: its title, and its fenced and quoted texts. */
const identifyingTexts = ({ title = '', blocks }: ExportSection): string[] => [
  title,
  ...blocks.filter(({ type }) => type === 'fence' || type === 'quote').map(({ text }) => text),
];

/** Whether steps were added, removed or moved. A name or a number then no longer says which step it is. */
function areRearranged(exported: ExportSection[], edited: ExportSection[]): boolean {
  if (exported.length !== edited.length) return true;
  const known = new Set(exported.flatMap(identifyingTexts));
  return exported.some((step, index) => {
    const other = edited[index];
    if (!other || keyOfHeadingStart(other) !== keyOfHeadingStart(step)) return true;
    if (other.title === step.title) return false;
    // The title has changed. That is a move if this step now has a text that belonged to another.
    const own = new Set(identifyingTexts(step));
    return identifyingTexts(other).some((text) => known.has(text) && !own.has(text));
  });
}

/** Pairs each section of the export with its section in the edited file, where there is exactly one. */
export function pairSections(exported: TextBlock[], edited: TextBlock[]): SectionPair[] {
  const headings = exported.filter(({ type, text }) => type === 'heading' && text.startsWith('## '));
  const parentHeadings = new Set(headings.map(({ text }) => normalizeHeading(text)));
  const before = sectionsOf(exported, parentHeadings);
  const after = sectionsOf(edited, parentHeadings);

  const areStepsInPlace = !areRearranged(before.filter(isStep), after.filter(isStep));
  // While the steps are in place, `### 2.` identifies one even if its title was edited. Otherwise both must match.
  const keyOf = areStepsInPlace ? keyOfHeadingStart : keyOfWholeHeading;
  const editedByKey = groupBy(after, keyOf);
  const exportedByTitle = groupBy(before, keyOfTitle);

  return before.flatMap((section): SectionPair[] => {
    const [found, another] = editedByKey.get(keyOf(section)) ?? [];
    if (!found || another) return [];
    // If two steps have one title, the other one may now have this step's number.
    const sharesTitle = isStep(section) && exportedByTitle.get(keyOfTitle(section))?.length !== 1;
    if (sharesTitle && !areStepsInPlace) return [];
    return [{ exported: section, edited: found }];
  });
}

// Decides which section of an edited file is which section of the export. If that is ambiguous, it pairs nothing.
import { groupBy } from '../../workflow/values.ts';
import type { TextBlock } from './blocks.ts';

/** A heading and the blocks under it. The first section of a file has no heading. */
interface ExportSection {
  blocks: TextBlock[];
  /** The export's last `##` heading at or above it. */
  chapter: string;
  /** Its heading. For a step, this is only the part with the step's name or number. */
  name: string;
  /** Set for a step. */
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
const normalizeHeading = (heading: string): string => heading.replaceAll('\\', '').replace(/\s+/g, ' ').trim();

/** Only a step's heading gives a title. If it has just a name, the whole heading serves as the title. */
function parseHeading(heading: string): Pick<ExportSection, 'name' | 'title'> {
  const [, name, title] = STEP_WITH_TITLE.exec(heading) ?? [];
  if (name !== undefined) return { name, title };
  if (STEP_WITHOUT_TITLE.test(heading)) return { name: heading, title: heading };
  return { name: heading };
}

/**
 * Splits the blocks into sections, one for each heading. `chapters` holds the export's own `##` headings, so a heading
 * that somebody added starts a section but no chapter.
 */
function sectionsOf(blocks: TextBlock[], chapters: Set<string>): ExportSection[] {
  let section: ExportSection = { blocks: [], chapter: '', name: '' };
  const sections = [section];
  let chapter = '';
  for (const block of blocks) {
    if (block.type === 'heading') {
      const heading = normalizeHeading(block.text);
      if (chapters.has(heading)) chapter = heading;
      section = { blocks: [], chapter, ...parseHeading(heading) };
      sections.push(section);
    }
    section.blocks.push(block);
  }
  return sections;
}

const isStep = ({ title }: ExportSection): boolean => title !== undefined;

const chapterAndName = ({ chapter, name }: ExportSection): string => `${chapter}\n${name}`;
const chapterAndTitle = ({ chapter, title }: ExportSection): string => `${chapter}\n${title}`;
const chapterNameAndTitle = (section: ExportSection): string => `${chapterAndName(section)} ${section.title}`;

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
    if (!other || chapterAndName(other) !== chapterAndName(step)) return true;
    if (other.title === step.title) return false;
    // The title has changed. That is a move if this step now has a text that belonged to another.
    const own = new Set(identifyingTexts(step));
    return identifyingTexts(other).some((text) => known.has(text) && !own.has(text));
  });
}

/** Pairs each section of the export with its section in the edited file, where there is exactly one. */
export function pairSections(exported: TextBlock[], edited: TextBlock[]): SectionPair[] {
  const headings = exported.filter(({ type, text }) => type === 'heading' && text.startsWith('## '));
  const chapters = new Set(headings.map(({ text }) => normalizeHeading(text)));
  const before = sectionsOf(exported, chapters);
  const after = sectionsOf(edited, chapters);

  const areStepsInPlace = !areRearranged(before.filter(isStep), after.filter(isStep));
  // Once steps were added, removed or moved, a section must have the same title as well as the same name.
  const keyOf = areStepsInPlace ? chapterAndName : chapterNameAndTitle;
  const editedByKey = groupBy(after, keyOf);
  const exportedByTitle = groupBy(before, chapterAndTitle);

  return before.flatMap((section): SectionPair[] => {
    const [found, another] = editedByKey.get(keyOf(section)) ?? [];
    if (!found || another) return [];
    // If two steps have one title, the other one may now have this step's number.
    const sharesTitle = isStep(section) && exportedByTitle.get(chapterAndTitle(section))?.length !== 1;
    if (sharesTitle && !areStepsInPlace) return [];
    return [{ exported: section, edited: found }];
  });
}

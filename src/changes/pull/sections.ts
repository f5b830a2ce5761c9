// Decides which section of an edited file is which section of the export. If that is ambiguous, it pairs nothing.
import { groupBy } from '../../workflow/values.ts';
import type { TextBlock } from './blocks.ts';

/** A heading and the blocks under it. The first section of a file has no heading. */
export interface ExportSection {
  blocks: TextBlock[];
  /** The heading of its chapter, then its own heading. For a step, it has only the step's name or number. */
  place: string;
  /** Set for a step. */
  title?: string;
}

/** A name with a title, or a name alone. An older export has a number in place of the name. */
const STEP_HEADING = /^(### (?:\d+\.|Step \d+:|[^\s:]+:)) (.*)|^### (?:Step \d+|[^\s:]+)$/;

/** Removes the escapes and the spacing that a formatter may change. */
const normalizeHeading = (heading: string): string => heading.replaceAll('\\', '').replace(/\s+/g, ' ').trim();

/**
 * Splits the blocks into sections, one for each heading. `chapters` holds the export's own `##` headings, so a heading
 * that somebody added starts a section but no chapter.
 */
function sectionsOf(blocks: TextBlock[], chapters: Set<string>): ExportSection[] {
  let section: ExportSection = { blocks: [], place: '' };
  const sections = [section];
  let chapter = '';
  for (const block of blocks) {
    if (block.type === 'heading') {
      const heading = normalizeHeading(block.text);
      if (chapters.has(heading)) chapter = heading;
      const match = STEP_HEADING.exec(heading);
      const name = match?.[1] ?? heading;
      // A step that has only a name uses its whole heading as the title.
      const title = match?.[2] ?? match?.[0];
      section = { blocks: [], place: `${chapter}\n${name}`, title };
      sections.push(section);
    }
    section.blocks.push(block);
  }
  return sections;
}

const isStep = ({ title }: ExportSection): boolean => title !== undefined;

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
    if (other?.place !== step.place) return true;
    if (other.title === step.title) return false;
    // The title has changed. That is a move if this step now has a text that belonged to another.
    const own = new Set(identifyingTexts(step));
    return identifyingTexts(other).some((text) => known.has(text) && !own.has(text));
  });
}

/** Pairs each section of the export with its section in the edited file, where there is exactly one. */
export function pairSections(exported: TextBlock[], edited: TextBlock[]): [ExportSection, ExportSection][] {
  const headings = exported.filter(({ type, text }) => type === 'heading' && text.startsWith('## '));
  const chapters = new Set(headings.map(({ text }) => normalizeHeading(text)));
  const before = sectionsOf(exported, chapters);
  const after = sectionsOf(edited, chapters);

  const areStepsInPlace = !areRearranged(before.filter(isStep), after.filter(isStep));
  // Once steps were added, removed or moved, a section must have the same title as well as the same place.
  const keyOf = ({ place, title }: ExportSection): string => (areStepsInPlace ? place : `${place} ${title}`);
  const chapterAndTitle = ({ place, title }: ExportSection): string => `${place.split('\n')[0]}\n${title}`;
  const byTitle = groupBy(before, chapterAndTitle);
  const candidates = groupBy(after, keyOf);

  return before.flatMap((section): [ExportSection, ExportSection][] => {
    const [found, second] = candidates.get(keyOf(section)) ?? [];
    // A step with the same title may have moved to this number.
    const isAmbiguous = !areStepsInPlace && isStep(section) && byTitle.get(chapterAndTitle(section))?.length !== 1;
    return found && !second && !isAmbiguous ? [[section, found]] : [];
  });
}

// Decides which section of an edited file is which section of the export. Where that is in doubt, it pairs nothing.
import { groupBy } from '../../workflow/values.ts';
import type { TextBlock } from './blocks.ts';

/** A heading and the blocks under it. The first section of a file has no heading. */
export interface Section {
  blocks: TextBlock[];
  /** Its heading, after that of the chapter that it is in. Of a step's heading, this holds only the number. */
  place: string;
  /** Set for a step. */
  title?: string;
}

const STEP_HEADING = /^(### \d+\.) (.*)/;

/** Without what a formatter may change. */
const plain = (heading: string): string => heading.replaceAll('\\', '').replace(/\s+/g, ' ').trim();

/** A heading that somebody added starts no chapter, so only those in `chapters` count. */
function sectionsOf(blocks: TextBlock[], chapters: Set<string>): Section[] {
  let section: Section = { blocks: [], place: '' };
  const sections = [section];
  let chapter = '';
  for (const block of blocks) {
    if (block.type === 'heading') {
      const heading = plain(block.text);
      if (chapters.has(heading)) chapter = heading;
      const [, number = heading, title] = STEP_HEADING.exec(heading) ?? [];
      section = { blocks: [], place: `${chapter}\n${number}`, title };
      sections.push(section);
    }
    section.blocks.push(block);
  }
  return sections;
}

const isStep = ({ title }: Section): boolean => title !== undefined;

/** What a step is known by: its title, and its fenced and quoted texts. */
const marksOf = ({ title = '', blocks }: Section): string[] => [
  title,
  ...blocks.filter(({ type }) => type === 'fence' || type === 'quote').map(({ text }) => text),
];

/** Whether steps were added, removed or moved. A number then no longer says which step it is. */
function areRearranged(exported: Section[], edited: Section[]): boolean {
  if (exported.length !== edited.length) return true;
  const known = new Set(exported.flatMap(marksOf));
  return exported.some((step, index) => {
    const other = edited[index];
    if (other?.place !== step.place) return true;
    if (other.title === step.title) return false;
    const own = new Set(marksOf(step));
    return marksOf(other).some((mark) => known.has(mark) && !own.has(mark));
  });
}

/** Each section of the export that can be told in the edited file, with what it is there. */
export function pairSections(exported: TextBlock[], edited: TextBlock[]): [Section, Section][] {
  const headings = exported.filter(({ type, text }) => type === 'heading' && text.startsWith('## '));
  const chapters = new Set(headings.map(({ text }) => plain(text)));
  const before = sectionsOf(exported, chapters);
  const after = sectionsOf(edited, chapters);

  const trustsNumbers = !areRearranged(before.filter(isStep), after.filter(isStep));
  const keyOf = ({ place, title }: Section): string => (trustsNumbers ? place : `${place} ${title}`);
  const titleOf = ({ place, title }: Section): string => `${place.split('\n')[0]}\n${title}`;
  const namesakes = groupBy(before, titleOf);
  const candidates = groupBy(after, keyOf);

  return before.flatMap((section): [Section, Section][] => {
    const [found, second] = candidates.get(keyOf(section)) ?? [];
    // A step with the same title may have moved to this number.
    const isInDoubt = !trustsNumbers && isStep(section) && namesakes.get(titleOf(section))?.length !== 1;
    return found && !second && !isInDoubt ? [[section, found]] : [];
  });
}

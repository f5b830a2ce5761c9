import { bangCommandsIn } from '../workflow/opened-text.ts';
import { finding, type Problem } from '../workflow/problem.ts';
import { pathBeside } from './file-names.ts';
import { attachesFile, usesArguments, usesSubstitutions } from './markdown/preprocessing.ts';
import { type ExportFile, printMarkdown, withDescriptionMarked } from './markdown/print.ts';
import { type Block, escapingOf, heading, paragraph } from './markdown/tree.ts';
import { type StepSection, wholeSection } from './sections.ts';
import type { Target } from './targets.ts';
import { HEADINGS, LAYOUT, words } from './wording.ts';

const SIDE_FILE_TOKENS = 4000;
/** A body this short costs no more than a pointer to it. */
const POINTER_TOKENS = 10;
const MAX_LISTED_FILES = 3;

interface LayoutParts {
  path: string;
  frontmatter: string | undefined;
  head: Block[];
  sections: StepSection[];
  tail: Block[];
}

/**
 * Prints the steps in full if they fit in what an agent keeps after compaction. Otherwise it prints an outline, and
 * moves the details below it or into side files.
 */
export function layOut(target: Target, parts: LayoutParts): { files: ExportFile[]; problems: Problem[] } {
  const { path, frontmatter, head, sections, tail } = parts;
  const { preprocesses = false, keptTokens } = target;
  function printEntry(blocks: Block[]): ExportFile {
    const file = { path, ...printMarkdown(blocks, { preprocessed: preprocesses, frontmatter }) };
    // The mark lets `pull` take an edit of the frontmatter's description back to the workflow's.
    return withDescriptionMarked(file, { field: ['description'] });
  }
  const fits = ({ text }: ExportFile): boolean => estimateTokens(text) <= keptTokens;
  const whole = printEntry([...head, ...sections.flatMap(wholeSection), ...tail]);
  if (fits(whole)) return { files: [whole], problems: [] };

  const { steps, details, sideFiles } = outlineOf(sections, target);
  const entry = printEntry([...head, ...steps, ...details, ...tail]);
  return {
    files: [entry, ...sideFiles.map(({ name, blocks }) => sideFile(path, name, blocks))],
    problems: fits(entry) ? [] : [finding('EXPORT_LONG', { tokens: keptTokens, sideFiles: Boolean(target.sideFiles) })],
  };
}

export function sideFile(entryPath: string, name: string, blocks: Block[]): ExportFile {
  return { path: pathBeside(entryPath, name), ...printMarkdown(blocks) };
}

interface Outline {
  /** Every step's heading and transitions, with a pointer in place of its body. */
  steps: Block[];
  /** The bodies that stay in the entry file, to follow the outline. */
  details: Block[];
  sideFiles: { name: string; blocks: Block[]; bodyTokens: number }[];
}

/**
 * Whether a block uses something such as `$ARGUMENTS` or `@path`, which Claude Code fills in only in the entry file.
 */
function needsPreprocessing(block: Block): boolean {
  const whatIsEscaped = escapingOf(block);
  if (block.type !== 'fence' || whatIsEscaped === 'everything') return false;
  if (usesArguments(block.text) || attachesFile(block.text)) return true;
  if (whatIsEscaped === 'allButArguments') return false;
  if (usesSubstitutions(block.text)) return true;
  if (whatIsEscaped === 'onlyCommands') return false;
  return bangCommandsIn(block.text).length > 0;
}

/** Links to each side file, or to the first and the last if there are many. */
function linksTo(sideFiles: Outline['sideFiles']): string {
  const links = sideFiles.map(({ name }) => `[${name}](${name})`);
  return links.length > MAX_LISTED_FILES ? `${links[0]} to ${links.at(-1)}` : links.join(', ');
}

/** Adds a step to the last side file, or to a new one if its body does not fit there. Returns the file's name. */
function addToSideFiles(sideFiles: Outline['sideFiles'], section: StepSection, bodyTokens: number): string {
  let file = sideFiles.at(-1);
  if (!file || file.bodyTokens + bodyTokens > SIDE_FILE_TOKENS) {
    file = { name: `steps-${sideFiles.length + 1}.md`, blocks: [], bodyTokens: 0 };
    sideFiles.push(file);
  }
  file.bodyTokens += bodyTokens;
  file.blocks.push(section.heading, ...section.body);
  return file.name;
}

/** Shortens the steps to an outline, by moving their bodies to side files or to the Details of the entry file. */
function outlineOf(sections: StepSection[], target: Target): Outline {
  const details: Block[] = [];
  const sideFiles: Outline['sideFiles'] = [];

  /**
   * Moves a step's body to a side file or to the Details, and returns the pointer that replaces it. A short body stays.
   */
  function moveBody(section: StepSection): Block[] {
    const tokens = estimateTokens(printMarkdown(section.body).text);
    if (tokens <= POINTER_TOKENS) return section.body;
    // Claude Code fills in `$ARGUMENTS` and the like only in the entry file, so a body that uses them must stay there.
    const staysInEntryFile = !target.sideFiles || (target.preprocesses && section.body.some(needsPreprocessing));
    if (staysInEntryFile) {
      details.push(section.heading, ...section.body);
      return [paragraph(LAYOUT.inDetails)];
    }
    const fileName = addToSideFiles(sideFiles, section, tokens);
    return [paragraph(words(LAYOUT.inFile, fileName))];
  }

  const steps = sections.flatMap((section) => wholeSection({ ...section, body: moveBody(section) }));
  const note = words(LAYOUT.sideFiles, linksTo(sideFiles));
  return {
    steps: sideFiles.length > 0 ? [paragraph(note), ...steps] : steps,
    details: details.length > 0 ? [heading(2, HEADINGS.details), ...details] : [],
    sideFiles,
  };
}

/** Roughly: four ASCII characters make a token, and any other character makes one alone. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[\u0080-\uffff]+/g, '').length;
  return Math.ceil(ascii / 4) + text.length - ascii;
}

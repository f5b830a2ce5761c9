// The entry file in Runsheet's own layout: general instructions, then the steps.
import type { Workflow } from '../workflow/document.ts';
import { mayRunCommands } from '../workflow/opened-text.ts';
import type { Problem } from '../workflow/problem.ts';
import { staysInside } from '../workflow/values.ts';
import { fileName } from './file-names.ts';
import { instructionBlocks } from './instructions.ts';
import { type Frontmatter, printFrontmatter } from './markdown/frontmatter.ts';
import type { ExportFile } from './markdown/print.ts';
import { type Block, heading, ofWorkflow, quote, text, withPromptEscaping } from './markdown/tree.ts';
import { layOut } from './outline.ts';
import { guideBlocks, type RenderedFlow, withoutPlainEnd } from './sections.ts';
import type { Target } from './targets.ts';
import { valueBlocks } from './values.ts';
import { HEADINGS, LAYOUT, words } from './wording.ts';

/** What both layouts make an entry file from. */
export interface EntryParts {
  workflow: Workflow;
  target: Target;
  path: string;
  /** The workflow's file. */
  source: string | undefined;
  frontmatter: Frontmatter | undefined;
  main: RenderedFlow;
  /** The placeholders whose values some agent is to be told. */
  passes: string[];
  /** The instructions for tracking and hooks, which go before the first step. */
  reportAndHookBlocks: Block[];
  /** The sub-flows and attached files that the target has no other place for. */
  appendix: Block[];
}

export interface EntryFiles {
  /** The entry file first. */
  files: ExportFile[];
  problems: Problem[];
}

export function entryInOwnLayout(parts: EntryParts): EntryFiles {
  const { workflow, target, path, frontmatter, main } = parts;
  // The note is for people, so it goes in the frontmatter, which the model is not given.
  const notes = parts.source ? [sourceNote(parts.source)] : [];
  return layOut(target, {
    path,
    frontmatter: frontmatter && printFrontmatter(frontmatter, notes),
    head: [
      heading(1, text(workflow.name)),
      ...(frontmatter ? [] : inPlaceOfFrontmatter(workflow, notes)),
      ...valueBlocks(workflow, main.plan, target, parts.passes),
      ...withAuthorSubstitutions(workflow, instructionBlocks(workflow), { allowsCommands: true }),
      ...parts.reportAndHookBlocks,
      heading(2, HEADINGS.steps),
      ...guideBlocks(main.plan),
    ],
    sections: withoutPlainEnd(workflow, main).map((section) => ({
      ...section,
      body: withAuthorSubstitutions(workflow, section.body, { allowsCommands: mayRunCommands(section.node) }),
    })),
    tail: parts.appendix,
  });
}

/** A target with no frontmatter gets the notes and the description below the title. */
function inPlaceOfFrontmatter({ description }: Workflow, notes: string[]): Block[] {
  const blocks = notes.map((note): Block => ({ type: 'comments', lines: [[text(note)]] }));
  if (description?.trim()) blocks.push(quote(description, ofWorkflow('description')));
  return blocks;
}

/** Leaves unescaped what the author wants Claude Code to act on. */
function withAuthorSubstitutions(
  { opened, slashCommandOptions }: Workflow,
  blocks: Block[],
  { allowsCommands }: { allowsCommands: boolean },
): Block[] {
  if (opened && allowsCommands) return withPromptEscaping(blocks, 'nothing');
  if (slashCommandOptions?.keepSubstitutions) return withPromptEscaping(blocks, 'onlyCommands');
  return blocks;
}

/** A path outside the project differs from machine to machine, so only the file's name is given. */
const sourceNote = (source: string): string => words(LAYOUT.source, staysInside(source) ? source : fileName(source));

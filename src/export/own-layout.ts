// The entry file in Runsheet's own layout: general instructions, then the steps.
import type { Workflow } from '../workflow/document.ts';
import { mayRunCommands } from '../workflow/opened-text.ts';
import type { Problem } from '../workflow/problem.ts';
import { staysInside } from '../workflow/values.ts';
import { fileName } from './file-names.ts';
import { instructionBlocks } from './instructions.ts';
import { type Frontmatter, printFrontmatter } from './markdown/frontmatter.ts';
import type { ExportFile } from './markdown/print.ts';
import { type Block, heading, ofWorkflow, quote, text, withLiveness } from './markdown/tree.ts';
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
  trackingBlocks: Block[];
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
  /**
   * Leaves unescaped what the author wants Claude Code to act on. That is the `!` commands and substitutions of an
   * opened skill, or only substitutions such as `$1` if `keepSubstitutions` is set.
   */
  function withAuthorSubstitutions(blocks: Block[], keepsCommands: boolean): Block[] {
    if (workflow.opened && keepsCommands) return withLiveness(blocks, 'commands');
    return workflow.slashCommandOptions?.keepSubstitutions ? withLiveness(blocks, 'all') : blocks;
  }
  // The note is for people, and the model is not given the frontmatter.
  const notes = parts.source ? [sourceNote(parts.source)] : [];
  // A target with no frontmatter gets the note and the description below the title.
  const preface: Block[] = [];
  if (!frontmatter) {
    for (const note of notes) preface.push({ type: 'comments', lines: [[text(note)]] });
    if (workflow.description?.trim()) preface.push(quote(workflow.description, ofWorkflow('description')));
  }
  return layOut(target, {
    path,
    frontmatter: frontmatter && printFrontmatter(frontmatter, notes),
    head: [
      heading(1, text(workflow.name)),
      ...preface,
      ...valueBlocks(workflow, main.plan, target, parts.passes),
      ...withAuthorSubstitutions(instructionBlocks(workflow), true),
      ...parts.trackingBlocks,
      heading(2, HEADINGS.steps),
      ...guideBlocks(main.plan),
    ],
    sections: withoutPlainEnd(workflow, main).map((section) => ({
      ...section,
      body: withAuthorSubstitutions(section.body, mayRunCommands(section.node)),
    })),
    tail: parts.appendix,
  });
}

/** A path outside the project differs from machine to machine, so only the file's name is given. */
const sourceNote = (source: string): string => words(LAYOUT.source, staysInside(source) ? source : fileName(source));

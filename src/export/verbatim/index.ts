// The entry file of an opened skill: the author's text word for word, and lines of ours only for what the user added.
import { utf16fromString } from '@exodus/bytes/utf16.js';
import { beginsWithFrontmatter } from '../../import/markdown/frontmatter.ts';
import { OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { isSuccessEnd } from '../../workflow/node.ts';
import type { Opened } from '../../workflow/opened.ts';
import { headingOfStep, isPrompt, textOfInstructions, textOfStep } from '../../workflow/opened-text.ts';
import { findVariables, withPlainBraces } from '../../workflow/variables.ts';
import type { Frontmatter } from '../markdown/frontmatter.ts';
import { type ExportFile, type Piece, printMarkdown } from '../markdown/print.ts';
import { type Block, paragraph, text } from '../markdown/tree.ts';
import type { Entry, EntryParts } from '../own-layout.ts';
import type { PlannedStep } from '../plan.ts';
import { exitInWords, type Section } from '../sections.ts';
import { resultBlocks } from '../steps/results.ts';
import { literalNote, textsOfPlan, valueBlocks } from '../values.ts';
import { WAYS, words } from '../wording.ts';
import { type Additions, verbatimFrontmatter } from './frontmatter.ts';
import { writingOrder } from './order.ts';

/** A stretch of the file, with LF for its line ends. */
interface Chunk extends Pick<Piece, 'of' | 'nodeId'> {
  text: string;
  /** The step that begins here. */
  begins?: string;
}

export function verbatimEntry(parts: EntryParts, opened: Opened, needsPermissions: boolean): Entry {
  const body = bodyOf(parts);
  const additions = additionsOf(parts, opened, needsPermissions);
  const frontmatter = parts.frontmatter ? verbatimFrontmatter(parts.workflow, opened, additions) : '';
  const header: Chunk = { of: 'frontmatter', text: guardedFrontmatter(frontmatter, body) };
  return { files: [fileOf(parts.path, withSeparators([header, ...body]), opened)], problems: [] };
}

function additionsOf({ frontmatter = {}, target }: EntryParts, opened: Opened, needsPermissions: boolean): Additions {
  const pick = (...keys: string[]): Frontmatter => Object.fromEntries(keys.map((key) => [key, frontmatter[key]]));
  // Claude Code needs neither a name nor a description, but other agents skip a skill that lacks one.
  const isForOtherAgents = !target.takesSettings && opened.target === 'claude-command';
  return {
    needed:
      target.takesSettings && needsPermissions ? pick('allowed-tools', 'disallowed-tools', 'context', 'hooks') : {},
    defaults: isForOtherAgents ? pick('name', 'description') : {},
  };
}

/** Explains the variables that the user has added. The author's text has none. */
function addedValues({ workflow, main, target, passes }: EntryParts): Block[] {
  const texts = [workflow.instructions ?? '', ...textsOfPlan(main.plan)];
  const hasVariables =
    workflow.inputs?.length || passes.length > 0 || texts.some((one) => findVariables(one).length > 0);
  return hasVariables ? valueBlocks(workflow, main.plan, target, passes) : [];
}

function bodyOf(parts: EntryParts): Chunk[] {
  const { workflow, target } = parts;
  const { plan, sections } = parts.main;
  const sectionsByNode = new Map(sections.map((section) => [section.node, section]));
  const isSilent = ({ node }: PlannedStep): boolean =>
    isSuccessEnd(node) && sectionsByNode.get(node)?.before.length === 0;
  const [start, ...steps] = writingOrder(workflow, plan).filter((step) => !isSilent(step));

  function added(blocks: Block[]): Chunk[] {
    if (blocks.length === 0) return [];
    return [{ of: 'added', text: printMarkdown(blocks, Boolean(target.preprocesses)).text }];
  }

  /** Whether the step's only way on is to what is written next, which then needs no words. */
  function continuesWith(step: PlannedStep, next: PlannedStep | undefined): boolean {
    const [jump, ...others] = [...step.exits.values()].flat();
    const to = jump && plan.steps[jump.to];
    if (!to || others.length > 0 || jump.loops || !step.exits.has(OUTPUT_PORT)) return false;
    return next ? to === next : isSilent(to);
  }

  function chunksOf(step: PlannedStep, section: Section, next: PlannedStep | undefined): Chunk[] {
    const { node } = step;
    const exits = continuesWith(step, next) && !section.choices ? section.exits : [];
    const after = section.after.filter((block) => !exits.includes(block));
    const title = paragraph('**', text(withPlainBraces(step.title)), '**');
    const before = section.before.filter((block) => !section.literals.includes(block));
    if (!isPrompt(node)) {
      const heading = headingOfStep(node);
      const blocks = [...(heading ? [] : [title]), ...section.before, ...section.body, ...after];
      const chunks = [...(heading ? [{ of: 'added' as const, text: heading }] : []), ...added(blocks)];
      return chunks.map((chunk, index) => (index === 0 ? { ...chunk, begins: node.id } : chunk));
    }
    const own: Chunk = { of: 'step', nodeId: node.id, begins: node.id, text: textOfStep(node) };
    // Where the same braces are also a variable, the agent has to be told which is which.
    const hasVariables = findVariables(node.data.prompt).length > 0;
    const literals = hasVariables && !literalNote([node.data.prompt]).keepsMarks ? section.literals : [];
    return [
      ...added([...(node.verbatim ? [] : [title]), ...before]),
      own,
      ...added([...literals, ...resultBlocks(node), ...after]),
    ];
  }

  const startsElsewhere = start && !continuesWith(start, steps[0]);
  // A heading of ours would take the author's first lines under it.
  const head = [...addedValues(parts), ...parts.trackingBlocks].filter(
    (block) => block.type !== 'heading' || block.depth > 2,
  );
  return [
    ...added(head),
    { of: 'instructions', text: textOfInstructions(workflow) },
    ...added(startsElsewhere ? [paragraph(words(WAYS.start, exitInWords(plan, start, OUTPUT_PORT)))] : []),
    ...steps.flatMap((step, index) => {
      const section = sectionsByNode.get(step.node);
      return section ? chunksOf(step, section, steps[index + 1]) : [];
    }),
    ...added(parts.appendix),
  ];
}

/** Text that looks like frontmatter must not become it, or it could hold hooks that nobody has trusted. */
function guardedFrontmatter(frontmatter: string, body: Chunk[]): string {
  if (frontmatter.trim()) return frontmatter;
  const text = body.map((chunk) => chunk.text).join('');
  return beginsWithFrontmatter(text) ? '---\n---\n\n' : frontmatter;
}

/** Puts a blank line on each side of our lines, and a line break after any piece that lacks one. */
function withSeparators(chunks: Chunk[]): Chunk[] {
  const result: Chunk[] = [];
  let previous: Chunk | undefined;
  for (const chunk of chunks) {
    const separator = previous && chunk.text ? separatorBetween(previous, chunk) : '';
    if (separator) result.push({ of: 'added', text: separator });
    result.push(chunk);
    if (chunk.text.trim()) previous = chunk;
  }
  return result;
}

function separatorBetween(previous: Chunk, next: Chunk): string {
  const space = previous.text.slice(previous.text.trimEnd().length);
  const lineBreaks = space.match(/\r\n?|\n/g)?.length ?? 0;
  const needsBlankLine = previous.of === 'added' || next.of === 'added' || lineBreaks === 0;
  return needsBlankLine ? '\n'.repeat(Math.max(0, 2 - lineBreaks)) : '';
}

function fileOf(path: string, chunks: Chunk[], { lineEnd, encoding }: Opened): ExportFile {
  const file: ExportFile & { pieces: Piece[] } = { path, text: encoding ? '\uFEFF' : '', steps: [], pieces: [] };
  let line = 0;
  for (const { of, nodeId, begins, text } of chunks) {
    const start = file.text.length;
    file.text += lineEnd ? text.replace(/\r?\n/g, lineEnd) : text;
    file.pieces.push({ of, ...(nodeId !== undefined && { nodeId }), start, end: file.text.length });
    if (begins !== undefined) file.steps.push({ nodeId: begins, line });
    line += text.split('\n').length - 1;
  }
  if (encoding === 'utf-16le') file.bytes = utf16fromString(file.text, 'uint8-le');
  if (encoding === 'utf-16be') file.bytes = utf16fromString(file.text, 'uint8-be');
  return file;
}

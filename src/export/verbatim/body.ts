// The body of an opened skill: the author's text word for word, and Runsheet's lines only for what the user has added.
import { OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { isPrompt, isSuccessEnd, type NodeOf } from '../../workflow/node.ts';
import { headingOfStep, mayRunCommands, textOfInstructions, textOfStep } from '../../workflow/opened-text.ts';
import { findVariables, withPlainBraces } from '../../workflow/variables.ts';
import { type Piece, printMarkdown } from '../markdown/print.ts';
import { type Block, paragraph, text, withPromptEscaping } from '../markdown/tree.ts';
import type { EntryParts } from '../own-layout.ts';
import { jumpsFrom, type Plan, type PlannedStep } from '../plan.ts';
import { describeExit } from '../routing.ts';
import type { StepSection } from '../sections.ts';
import { resultBlocks } from '../steps/results.ts';
import { plainBracesNote, textsOfPlan, valueBlocks } from '../values.ts';
import { ROUTING, words } from '../wording.ts';
import { writingOrder } from './order.ts';

/** A part of the file, with LF for its line ends. */
export interface Chunk extends Pick<Piece, 'of' | 'nodeId' | 'texts'> {
  text: string;
  /** The id of the step that starts here. */
  startsStep?: string;
}

/**
 * The Values section for an opened skill. It is written only if the user has added inputs or variables to the skill.
 */
function addedValues({ workflow, main, target, passes }: EntryParts): Block[] {
  const texts = [workflow.instructions ?? '', ...textsOfPlan(main.plan)];
  const passesValuesToSubAgents = passes.length > 0;
  const hasVariables =
    workflow.inputs?.length || passesValuesToSubAgents || texts.some((one) => findVariables(one).length > 0);
  return hasVariables ? valueBlocks(workflow, main.plan, target, passes) : [];
}

/** Bold rather than a heading, which would change the outline of the author's text. */
const titleBlock = ({ title }: PlannedStep): Block => paragraph('**', text(withPlainBraces(title)), '**');

/** The body of an opened skill, as chunks in the order of the file. */
export function bodyOf(parts: EntryParts): Chunk[] {
  const isPreprocessed = Boolean(parts.target.preprocesses);
  const { startLine, steps } = layOutSteps(parts);
  const stepChunks = steps.flatMap(({ step, section }) =>
    isPrompt(step.node)
      ? promptChunks(step.node, step, section, isPreprocessed)
      : nonPromptChunks(step, section, isPreprocessed),
  );
  return [
    ...addedChunks(openingBlocks(parts), isPreprocessed),
    { of: 'instructions', text: textOfInstructions(parts.workflow) },
    ...addedChunks(startLine, isPreprocessed),
    ...stepChunks,
    ...addedChunks(parts.appendix, isPreprocessed),
  ];
}

interface StepLayout {
  /** Says where to start. It is empty if that is the first step in the file. */
  startLine: Block[];
  steps: { step: PlannedStep; section: StepSection }[];
}

/**
 * Puts the steps in the order of the file. The agent reads it from top to bottom, so Runsheet says where to start or go
 * next only at branches, and where the wires differ from that order.
 */
function layOutSteps({ workflow, main: { plan, sections } }: EntryParts): StepLayout {
  const sectionsByNode = new Map(sections.map((section) => [section.node, section]));
  // A successful end is left out, unless something must happen before it, such as a wait or a hook.
  const isUnwrittenEnd = ({ node }: PlannedStep): boolean =>
    isSuccessEnd(node) && sectionsByNode.get(node)?.before.length === 0;

  /** Whether a step leads only to the one that is written `next`, or ends the workflow if it is written last. */
  function continuesWith(step: PlannedStep, next: PlannedStep | undefined): boolean {
    const following = onlyStepAfter(plan, step);
    if (!following) return false;
    return next ? following === next : isUnwrittenEnd(following);
  }

  const [start, ...written] = writingOrder(workflow, plan).filter((step) => !isUnwrittenEnd(step));
  const startsElsewhere = start && !continuesWith(start, written[0]);
  const startLine = startsElsewhere ? [paragraph(words(ROUTING.start, describeExit(plan, start, OUTPUT_PORT)))] : [];
  const steps = written.flatMap((step, index) => {
    const section = sectionsByNode.get(step.node);
    // Only the start has no section.
    if (!section) return [];
    const hasBranches = section.choices !== undefined;
    const needsExits = hasBranches || !continuesWith(step, written[index + 1]);
    return [{ step, section: needsExits ? section : withoutExits(section) }];
  });
  return { startLine, steps };
}

/** What Runsheet adds above the author's text. */
function openingBlocks(parts: EntryParts): Block[] {
  // The author's first lines would seem to belong under a heading of Runsheet's, so those headings are left out.
  const isSectionHeading = (block: Block): boolean => block.type === 'heading' && block.depth <= 2;
  return [...addedValues(parts), ...parts.reportAndHookBlocks].filter((block) => !isSectionHeading(block));
}

/** The step that a step leads to, if its only jump goes forward from its ordinary output. */
function onlyStepAfter(plan: Plan, step: PlannedStep): PlannedStep | undefined {
  const [jump, ...others] = jumpsFrom(step);
  if (!jump || others.length > 0 || jump.goesBack || !step.exits.has(OUTPUT_PORT)) return undefined;
  return plan.steps[jump.to];
}

/** A section without the lines that say where to go next. */
function withoutExits(section: StepSection): StepSection {
  return { ...section, after: section.after.filter((block) => !section.exits.includes(block)) };
}

/**
 * Prints lines that Runsheet adds to the author's text. With `nodeId`, the chunk also says which lines came from that
 * step's fields, so that `pull` can take their edits.
 */
function addedChunks(blocks: Block[], isPreprocessed: boolean, nodeId?: string): Chunk[] {
  if (blocks.length === 0) return [];
  if (nodeId === undefined)
    return [{ of: 'added', text: printMarkdown(blocks, { preprocessed: isPreprocessed }).text }];
  const { text: printed, texts } = printMarkdown(blocks, { preprocessed: isPreprocessed, firstStep: { nodeId } });
  return [{ of: 'added', text: printed, texts }];
}

/**
 * Whether an opened skill's prompt needs the note that says which braces are plain text. It does if it also has a real
 * variable. The note that explains `{{literal:NAME}}` is never needed, because this layout does not write that prefix.
 */
function needsBracesNote(prompt: string): boolean {
  return findVariables(prompt).length > 0 && !plainBracesNote([prompt]).keepsLiteralPrefix;
}

/** A prompt is written word for word, between any lines that Runsheet adds. */
function promptChunks(
  node: NodeOf<'prompt'>,
  step: PlannedStep,
  section: StepSection,
  isPreprocessed: boolean,
): Chunk[] {
  const { prompt } = node.data;
  // Only a step that the user has added needs a title. The author's own steps, marked `verbatim`, stay as they were.
  const title = node.verbatim ? [] : [titleBlock(step)];
  // In this layout, the note on which braces are plain text goes after the prompt instead of before it.
  const before = section.before.filter((block) => !section.bracesNote.includes(block));
  const bracesNote = needsBracesNote(prompt) ? section.bracesNote : [];
  return [
    ...addedChunks([...title, ...before], isPreprocessed),
    { of: 'step', nodeId: node.id, startsStep: node.id, text: textOfStep(node) },
    ...addedChunks([...bracesNote, ...resultBlocks(node), ...section.after], isPreprocessed),
  ];
}

/** Any other kind of step is in Runsheet's words, under the author's heading if it has one. */
function nonPromptChunks(step: PlannedStep, { before, body, after }: StepSection, isPreprocessed: boolean): Chunk[] {
  const { node } = step;
  const title = headingOfStep(node) || printMarkdown([titleBlock(step)], { preprocessed: isPreprocessed }).text;
  const whatToEscape = mayRunCommands(node) ? 'nothing' : 'onlyCommands';
  const escapedBody = withPromptEscaping(body, whatToEscape);
  return [
    { of: 'added', startsStep: node.id, text: title },
    ...addedChunks([...before, ...escapedBody, ...after], isPreprocessed, node.id),
  ];
}

// The body of an opened skill: the author's text word for word, and Runsheet's lines only for what the user has added.
import { OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { isPrompt, isSuccessEnd, type NodeOf } from '../../workflow/node.ts';
import { headingOfStep, mayRunCommands, textOfInstructions, textOfStep } from '../../workflow/opened-text.ts';
import { findVariables, withPlainBraces } from '../../workflow/variables.ts';
import { type Piece, printMarkdown } from '../markdown/print.ts';
import { type Block, paragraph, text, withLiveness } from '../markdown/tree.ts';
import type { EntryParts } from '../own-layout.ts';
import type { PlannedStep } from '../plan.ts';
import { describeExit, type StepSection } from '../sections.ts';
import { resultBlocks } from '../steps/results.ts';
import { literalNote, textsOfPlan, valueBlocks } from '../values.ts';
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
  const hasVariables =
    workflow.inputs?.length || passes.length > 0 || texts.some((one) => findVariables(one).length > 0);
  return hasVariables ? valueBlocks(workflow, main.plan, target, passes) : [];
}

/** Bold rather than a heading, which would change the outline of the author's text. */
const titleBlock = ({ title }: PlannedStep): Block => paragraph('**', text(withPlainBraces(title)), '**');

export function bodyOf(parts: EntryParts): Chunk[] {
  const { workflow, target } = parts;
  const { plan, sections } = parts.main;
  const sectionsByNode = new Map(sections.map((section) => [section.node, section]));
  // An ordinary end is not written at all.
  const isUnwrittenEnd = ({ node }: PlannedStep): boolean =>
    isSuccessEnd(node) && sectionsByNode.get(node)?.before.length === 0;
  const [start, ...steps] = writingOrder(workflow, plan).filter((step) => !isUnwrittenEnd(step));

  const isPreprocessed = Boolean(target.preprocesses);

  /**
   * Prints lines that Runsheet adds to the author's text. With `nodeId`, the chunk also says which lines came from that
   * step's fields, so that `pull` can take their edits.
   */
  function added(blocks: Block[], nodeId?: string): Chunk[] {
    if (blocks.length === 0) return [];
    if (nodeId === undefined) return [{ of: 'added', text: printMarkdown(blocks, isPreprocessed).text }];
    const { text: printed, texts } = printMarkdown(blocks, isPreprocessed, '', { nodeId });
    return [{ of: 'added', text: printed, texts }];
  }

  /** Whether the step leads only to the step that is written next. The text then need not say where to go. */
  function continuesWith(step: PlannedStep, next: PlannedStep | undefined): boolean {
    const [jump, ...others] = [...step.exits.values()].flat();
    const following = jump && plan.steps[jump.to];
    if (!following || others.length > 0 || jump.loops || !step.exits.has(OUTPUT_PORT)) return false;
    return next ? following === next : isUnwrittenEnd(following);
  }

  /** The text of one step. Its "Next" line is left out if it only leads to the step that is written next. */
  function chunksOf(step: PlannedStep, section: StepSection, next: PlannedStep | undefined): Chunk[] {
    const omitted = continuesWith(step, next) && !section.choices ? section.exits : [];
    const shortened = { ...section, after: section.after.filter((block) => !omitted.includes(block)) };
    return isPrompt(step.node) ? promptChunks(step.node, step, shortened) : otherChunks(step, shortened);
  }

  function promptChunks(node: NodeOf<'prompt'>, step: PlannedStep, section: StepSection): Chunk[] {
    const { prompt } = node.data;
    const before = section.before.filter((block) => !section.literals.includes(block));
    // The author's braces need a note only where the user has put a variable among them.
    const needsNote = findVariables(prompt).length > 0 && !literalNote([prompt]).keepsMarks;
    const title = node.verbatim ? [] : [titleBlock(step)];
    const note = needsNote ? section.literals : [];
    return [
      ...added([...title, ...before]),
      { of: 'step', nodeId: node.id, startsStep: node.id, text: textOfStep(node) },
      ...added([...note, ...resultBlocks(node), ...section.after]),
    ];
  }

  /** Any other kind of step is in Runsheet's words, under the author's heading if it has one. */
  function otherChunks(step: PlannedStep, { before, body, after }: StepSection): Chunk[] {
    const { node } = step;
    const title = headingOfStep(node) || printMarkdown([titleBlock(step)], isPreprocessed).text;
    const liveBody = withLiveness(body, mayRunCommands(node) ? 'commands' : 'all');
    return [{ of: 'added', startsStep: node.id, text: title }, ...added([...before, ...liveBody, ...after], node.id)];
  }

  const startsElsewhere = start && !continuesWith(start, steps[0]);
  // The author's first lines would seem to belong under a heading of Runsheet's, so those headings are left out.
  const head = [...addedValues(parts), ...parts.trackingBlocks].filter(
    (block) => block.type !== 'heading' || block.depth > 2,
  );
  return [
    ...added(head),
    { of: 'instructions', text: textOfInstructions(workflow) },
    ...added(startsElsewhere ? [paragraph(words(ROUTING.start, describeExit(plan, start, OUTPUT_PORT)))] : []),
    ...steps.flatMap((step, index) => {
      const section = sectionsByNode.get(step.node);
      return section ? chunksOf(step, section, steps[index + 1]) : [];
    }),
    ...added(parts.appendix),
  ];
}

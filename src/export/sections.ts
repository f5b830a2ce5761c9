import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { type Block, type Inline, paragraph, text } from './markdown/tree.ts';
import type { Plan, PlannedStep } from './plan.ts';
import { renderStep } from './steps/index.ts';
import type { Choice, RenderContext } from './steps/renderer.ts';
import { exitBlocks, exitInWords, waitBlocks } from './transitions.ts';

/** A numbered step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface Section {
  number: number;
  heading: Block;
  before: Block[];
  body: Block[];
  after: Block[];
}

/** What a step says besides its own work, for hooks and step reports. */
export interface StepNotes {
  before(step: PlannedStep): Block[];
  after(step: PlannedStep): Block[];
  choice?(step: PlannedStep, port: string): Inline[];
}

export function sectionsOf(context: RenderContext, notes?: StepNotes): Section[] {
  const { flowId, steps } = context.plan;
  const noted = (step: PlannedStep, choice: Choice): Choice =>
    'port' in choice ? { ...choice, when: [...choice.when, ...(notes?.choice?.(step, choice.port) ?? [])] } : choice;
  return steps.slice(1).map((step) => {
    const { node, number, title } = step;
    const { body, choices } = renderStep(node, context);
    return {
      number,
      heading: { type: 'heading', depth: 3, content: [`${number}. `, text(title)], step: { nodeId: node.id, flowId } },
      before: [...waitBlocks(step), ...(notes?.before(step) ?? [])],
      body,
      after: [
        ...(notes?.after(step) ?? []),
        ...exitBlocks(
          step,
          choices?.map((choice) => noted(step, choice)),
        ),
      ],
    };
  });
}

export const wholeSection = ({ heading, before, body, after }: Section): Block[] => [
  heading,
  ...before,
  ...body,
  ...after,
];

/** How to read the steps, and where to begin. */
export function guideBlocks({ steps }: Plan): Block[] {
  const [start] = steps;
  const rules = [
    'Carry out each step, then go where it says. A `text` block is an instruction from the author.',
    'If a step asks the user something, wait for the answer.',
  ];
  if (steps.some(({ node }) => node.type === 'subAgent' || node.type === 'subAgentFlow')) {
    rules.push('A sub-agent knows only what you tell it, and its step is done when it has returned.');
  }
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  return [paragraph(rules.join(' ')), ...(start ? [paragraph(`Start: ${exitInWords(start, OUTPUT_PORT)}.`)] : [])];
}

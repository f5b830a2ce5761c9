import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { type Block, paragraph, text } from './markdown/tree.ts';
import type { Plan } from './plan.ts';
import { renderStep } from './steps/index.ts';
import type { RenderContext } from './steps/renderer.ts';
import { exitBlocks, exitInWords, waitBlocks } from './transitions.ts';

/** A numbered step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface Section {
  number: number;
  heading: Block;
  before: Block[];
  body: Block[];
  after: Block[];
}

export function sectionsOf(context: RenderContext): Section[] {
  const { flowId, steps } = context.plan;
  return steps.slice(1).map((step) => {
    const { node, number, title } = step;
    const { body, choices } = renderStep(node, context);
    return {
      number,
      heading: { type: 'heading', depth: 3, content: [`${number}. `, text(title)], step: { nodeId: node.id, flowId } },
      before: waitBlocks(step),
      body,
      after: exitBlocks(step, choices),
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
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  return [paragraph(rules.join(' ')), ...(start ? [paragraph(`Start: ${exitInWords(start, OUTPUT_PORT)}.`)] : [])];
}

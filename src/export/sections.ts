import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { isEnd, type KnownNode, startsAgent } from '../workflow/node.ts';
import { type Block, type Inline, list, paragraph, text } from './markdown/tree.ts';
import type { Jump, Plan, PlannedStep } from './plan.ts';
import { renderStep } from './steps/index.ts';
import type { Choice, RenderContext, RenderedStep } from './steps/renderer.ts';

/** A numbered step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface Section extends RenderedStep {
  node: KnownNode;
  heading: Block;
  before: Block[];
  after: Block[];
}

export interface RenderedFlow {
  plan: Plan;
  sections: Section[];
}

/** What a step says besides its own work, for MCP hooks and step reports. */
export interface StepNotes {
  before(step: PlannedStep): Block[];
  after(step: PlannedStep): Block[];
  choice?(step: PlannedStep, port: string): Inline[];
}

export function renderFlow(context: RenderContext, notes?: StepNotes): RenderedFlow {
  const { plan } = context;
  const sections = plan.steps.slice(1).map((step): Section => {
    const { node, number, title } = step;
    const rendered = renderStep(node, context);
    const content = [`${number}. `, text(title)];
    return {
      ...rendered,
      node,
      heading: { type: 'heading', depth: 3, content, step: { nodeId: node.id, flowId: plan.flowId } },
      before: [...waitBlocks(step), ...(notes?.before(step) ?? [])],
      after: [...(notes?.after(step) ?? []), ...exitBlocks(step, rendered.choices, notes)],
    };
  });
  return { plan, sections };
}

export const wholeSection = (section: Section): Block[] => [
  section.heading,
  ...section.before,
  ...section.body,
  ...section.after,
];

/** How to read the steps, and where to begin. */
export function guideBlocks({ steps }: Plan): Block[] {
  const [start] = steps;
  const rules = [
    'Carry out each step, then go where it says. A `text` block is an instruction from the author.',
    'If a step asks the user something, wait for the answer.',
  ];
  if (steps.some(({ node }) => startsAgent(node))) {
    rules.push('A sub-agent knows only what you tell it, and its step is done when it has returned.');
  }
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  return [paragraph(rules.join(' ')), ...(start ? [paragraph(`Start: ${exitInWords(start, OUTPUT_PORT)}.`)] : [])];
}

const nameOf = (number: number): string => (number === 0 ? 'the start' : `step ${number}`);

function jumpInWords({ to, loops, maxIterations }: Jump): string {
  const target = loops ? `back to ${nameOf(to)}` : nameOf(to);
  if (maxIterations === undefined) return target;
  const times = maxIterations === 1 ? 'once' : `${maxIterations} times`;
  return `${target} (at most ${times}; after that, stop and tell the user)`;
}

function exitInWords(step: PlannedStep, port: string): string {
  const jumps = step.exits.get(port)?.map(jumpInWords);
  if (!jumps) return 'stop, this path ends here';
  return jumps.length === 1 ? jumps.join('') : `${jumps.join(' and ')}, in parallel`;
}

/** Where to go from a step: its one way on, or each choice with its target. */
function exitBlocks(step: PlannedStep, choices?: Choice[], notes?: StepNotes): Block[] {
  if (isEnd(step.node)) return [];
  if (!choices) return [paragraph(`Next: ${exitInWords(step, OUTPUT_PORT)}.`)];
  const item = (choice: Choice): Inline[] =>
    'port' in choice
      ? [...choice.when, ...(notes?.choice?.(step, choice.port) ?? []), ` → ${exitInWords(step, choice.port)}`]
      : [...choice.when, ` → ${choice.instead}`];
  return list(choices.map(item));
}

function waitBlocks({ waitsFor }: PlannedStep): Block[] {
  if (waitsFor.length === 0) return [];
  const paths = waitsFor.map((path) => (path.length > 1 ? 'either ' : '') + path.map(nameOf).join(' or '));
  return [paragraph(`First wait for ${paths.join(' and for ')}.`)];
}

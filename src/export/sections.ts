import type { FlowId } from '../workflow/document.ts';
import type { Transition } from '../workflow/graph/graph.ts';
import { FAILURE_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { isEnd, isFailure, type KnownNode, mapNodeText, portsOf, startsAgent, textsOf } from '../workflow/node.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { type Block, type Inline, list, ofStep, paragraph, text } from './markdown/tree.ts';
import { type Jump, limitExitOf, type Plan, type PlannedStep, stepName } from './plan.ts';
import { renderStep } from './steps/index.ts';
import type { BranchLine, RenderContext, RenderedStep } from './steps/renderer.ts';
import { resultBlocks } from './steps/results.ts';
import { literalNote } from './values.ts';
import { HEADINGS, LAYOUT, ROUTING, say, words } from './wording.ts';

/** A numbered step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface StepSection extends RenderedStep {
  node: KnownNode;
  heading: Block;
  before: Block[];
  after: Block[];
  /** Those of `before` that say which braces are text. */
  literals: Block[];
  /** Those of `after` that say where to go. */
  exits: Block[];
}

export interface RenderedFlow {
  plan: Plan;
  sections: StepSection[];
}

/** What a step says besides its own work, for MCP hooks and step reports. */
export interface StepNotes {
  before(step: PlannedStep): Block[];
  after(step: PlannedStep): Block[];
  /** These blocks come after the branches, or after the "Next" line. */
  last?(step: PlannedStep): Block[];
  choice?(step: PlannedStep, port: string): Inline[];
}

export function renderFlow(context: RenderContext, notes?: StepNotes): RenderedFlow {
  const { plan } = context;
  const sections = plan.steps.slice(1).map((step): StepSection => {
    const { node, number, title } = step;
    const literals = literalNote(textsOf(node));
    const rendered = renderStep(literals.keepsMarks ? node : mapNodeText(node, withPlainBraces), { ...context, step });
    const content = say(HEADINGS.step, String(number), text(withPlainBraces(title), ofStep('label')));
    const exits = exitBlocks(plan, step, rendered.choices, notes);
    return {
      ...rendered,
      exits,
      literals: literals.blocks,
      body: [...rendered.body, ...resultBlocks(node)],
      node,
      heading: { type: 'heading', depth: 3, content, step: { nodeId: node.id, flowId: plan.flowId } },
      before: [...waitBlocks(plan, step), ...literals.blocks, ...(notes?.before(step) ?? [])],
      after: [...(notes?.after(step) ?? []), ...exits, ...(notes?.last?.(step) ?? [])],
    };
  });
  return { plan, sections };
}

export const wholeSection = (section: StepSection): Block[] => [
  section.heading,
  ...section.before,
  ...section.body,
  ...section.after,
];

/** As in "Step 2: Fix", which a step inserted before it makes step 3. */
const AUTHORS_NUMBER = /^(?:step (?=\d)|(?=\d+[.)] ))(\d+)/i;

/** How to read the steps, and where to begin. */
export function guideBlocks(plan: Plan): Block[] {
  const { steps, flowId } = plan;
  const [start] = steps;
  const rules = [
    LAYOUT.guide,
    `If a step fails${steps.some(hasFailurePath) ? ' and does not say where to go then' : ''}, ${stopInstruction(flowId)}.`,
  ];
  if (steps.some(({ node }) => startsAgent(node))) {
    rules.push('A sub-agent knows only what you tell it, and its step is done when it has returned.');
  }
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  if (steps.some(({ title, number }) => Number(AUTHORS_NUMBER.exec(title)?.[1] ?? number) !== number)) {
    rules.push("A step's number is the first in its heading. Only the author's text uses the second.");
  }
  return [
    paragraph(rules.join(' ')),
    ...(start ? [paragraph(words(ROUTING.start, describeExit(plan, start, OUTPUT_PORT)))] : []),
  ];
}

const hasFailurePath = ({ node, exits }: PlannedStep): boolean =>
  portsOf(node).some((port) => isFailure(port) && exits.has(port.id));

const stopInstruction = (flowId: FlowId): string =>
  flowId === undefined ? 'stop and tell the user' : 'stop and report that this sub-flow has failed';

const joinParallel = (targets: string[]): string =>
  targets.length === 1 ? targets.join('') : `${targets.join(' and ')}, in parallel`;

/** Says where a port leads, such as "back to step 2 (at most 3 times; after that, step 5)". */
export function describeExit(plan: Plan, step: PlannedStep, port: string): string {
  const { steps, flowId } = plan;
  function targetOf({ to, loops }: Jump): string {
    const endsRound = steps[to]?.body?.has(step.node.id);
    return (loops ? 'back to ' : '') + stepName(plan, to) + (endsRound ? ', done with this item' : '');
  }
  const jumps = step.exits.get(port) ?? [];
  const jumpsAtLimit = jumps.filter(({ whenExhausted }) => whenExhausted);
  const stop = stopInstruction(flowId);
  function howOften(limit: Transition): string {
    const times = limit.maxIterations === 1 ? ROUTING.once : words(ROUTING.times, limit.maxIterations ?? 0);
    return plan.loops().inner.has(limit) ? `${times} in each round of the outer loop` : times;
  }
  function describeJump(jump: Jump, then: string): string {
    const ownLimit = jump.maxIterations === undefined ? '' : words(ROUTING.limit, howOften(jump.transition), then);
    return targetOf(jump) + ownLimit + limitAhead(jump);
  }
  /** Said here too, so that the agent does not make one more attempt that nothing checks. */
  function limitAhead(jump: Jump): string {
    const wayOut = limitExitOf(plan, jump);
    if (!wayOut) return '';
    const instead = joinParallel(wayOut.jumps.map(targetOf));
    return ` (do ${stepName(plan, wayOut.step.number)} at most ${howOften(wayOut.limit)}; after that, ${instead} instead)`;
  }
  const afterwards =
    jumpsAtLimit.length > 0 ? joinParallel(jumpsAtLimit.map((jump) => describeJump(jump, stop))) : stop;
  const usual = jumps.filter(({ whenExhausted }) => !whenExhausted).map((jump) => describeJump(jump, afterwards));
  if (usual.length > 0) return joinParallel(usual);
  const fails = portsOf(step.node).some((one) => one.id === port && isFailure(one));
  return fails ? stopInstruction(flowId) : 'stop, this path ends here';
}

/** Says where to go from a step: one "Next" line, or a list of its branches with their targets. */
function exitBlocks(plan: Plan, step: PlannedStep, choices?: BranchLine[], notes?: StepNotes): Block[] {
  if (isEnd(step.node)) return [];
  const exit = (port: string): string => describeExit(plan, step, port);
  if (!choices) {
    const onFailure = hasFailurePath(step) ? words(ROUTING.orFailure, exit(FAILURE_PORT)) : '';
    return [paragraph(words(ROUTING.next, exit(OUTPUT_PORT)), onFailure)];
  }

  const branches = [...choices];
  const listsFailure = choices.some((branch) => 'port' in branch && branch.port === FAILURE_PORT);
  if (hasFailurePath(step) && !listsFailure) branches.push({ when: [ROUTING.failure], port: FAILURE_PORT });
  const items = branches.map((branch): Inline[] => {
    if ('instead' in branch) return [...branch.when, words(ROUTING.choice, branch.instead)];
    const note = notes?.choice?.(step, branch.port) ?? [];
    return [...branch.when, ...note, words(ROUTING.choice, exit(branch.port))];
  });
  return list(items);
}

function waitBlocks(plan: Plan, { waitsFor }: PlannedStep): Block[] {
  if (waitsFor.length === 0) return [];
  const paths = waitsFor.map(
    (path) => (path.length > 1 ? 'either ' : '') + path.map((number) => stepName(plan, number)).join(' or '),
  );
  return [paragraph(words(ROUTING.wait, paths.join(' and for ')))];
}

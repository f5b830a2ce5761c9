import type { FlowId, Workflow } from '../workflow/document.ts';
import type { Transition } from '../workflow/graph/graph.ts';
import { enabledHooks } from '../workflow/hooks.ts';
import { FAILURE_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import {
  isEnd,
  isFailurePort,
  isSuccessEnd,
  type KnownNode,
  mapNodeText,
  onlyIfOf,
  resolvedCallOf,
  startsAgent,
  textsOf,
} from '../workflow/node.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { type Block, type Inline, list, ofStep, paragraph, text } from './markdown/tree.ts';
import {
  hasFailurePath,
  isNumbered,
  type Jump,
  jumpsFrom,
  limitExitOf,
  type Plan,
  type PlannedStep,
  stepName,
} from './plan.ts';
import { slugOf } from './slug.ts';
import { ruleInlines } from './steps/decisions.ts';
import { renderStep } from './steps/index.ts';
import type { BranchLine, RenderContext, RenderedStep } from './steps/renderer.ts';
import { resultBlocks } from './steps/results.ts';
import { plainBracesNote } from './values.ts';
import { CALL, HEADINGS, LAYOUT, listInWords, ONLY_IF, ROUTING, say, words } from './wording.ts';

/** A step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface StepSection extends RenderedStep {
  node: KnownNode;
  heading: Block;
  before: Block[];
  after: Block[];
  /** Those of `before` that say which braces are text. */
  bracesNote: Block[];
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
  const stepsAfterStart = plan.steps.slice(1);
  return { plan, sections: stepsAfterStart.map((step) => renderSection(step, context, notes)) };
}

/** Renders a step's heading, its own work, and the lines before and after that work. */
function renderSection(step: PlannedStep, context: RenderContext, notes?: StepNotes): StepSection {
  const { plan } = context;
  const { node } = step;
  const bracesNote = plainBracesNote(textsOf(node));
  // The step's texts normally show `{{literal:NAME}}` as `{{NAME}}`.
  const nodeAsShown = bracesNote.keepsLiteralPrefix ? node : mapNodeText(node, withPlainBraces);
  const rendered = renderStep(nodeAsShown, { ...context, step });
  const exits = exitBlocks(plan, step, rendered.choices, notes);
  return {
    ...rendered,
    exits,
    bracesNote: bracesNote.blocks,
    body: [...rendered.body, ...resultBlocks(node)],
    node,
    heading: { type: 'heading', depth: 3, content: headingOf(step), step: { nodeId: node.id, flowId: plan.flowId } },
    before: [
      ...waitBlocks(plan, step),
      ...bracesNote.blocks,
      ...onlyIfBlocks(nodeAsShown, context),
      ...(notes?.before(step) ?? []),
    ],
    after: [...(notes?.after(step) ?? []), ...exits, ...(notes?.last?.(step) ?? [])],
  };
}

function onlyIfBlocks(node: KnownNode, { plan, isTracked }: RenderContext): Block[] {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return [];
  // If the step calls a workflow, skipping it also skips the called steps, up to the one at which they end.
  const callEnd = plan.steps.find((step) => resolvedCallOf(step.node)?.returns?.callId === node.id);
  const whatToSkip = callEnd ? words(ONLY_IF.wholeCall, stepName(plan, callEnd.number)) : ONLY_IF.step;
  const { rule, condition = '' } = onlyIf;
  if (!rule) return [paragraph(...say(ONLY_IF.condition, whatToSkip, text(condition)))];
  return [paragraph(...say(isTracked ? ONLY_IF.byRunsheet : ONLY_IF.rule, whatToSkip, ruleInlines(rule)))];
}

/** Everything refers to a step by its name. The title follows as a caption, unless it only repeats the name. */
function headingOf(step: PlannedStep): Inline[] {
  const name = isNumbered(step) ? words(HEADINGS.numberedStep, step.number) : step.word;
  const title = withPlainBraces(step.title);
  // Even a name alone is marked as coming from the step's title, because `pull` uses that mark to find the step's
  // section.
  if (title === step.word || slugOf(title) === step.word) return [text(name, ofStep('label'))];
  return say(HEADINGS.step, text(name), text(title, ofStep('label')));
}

/** Leaves out an end that closes the text and that nothing refers to, since the agent stops there anyway. */
export function withoutPlainEnd(workflow: Workflow, { plan, sections }: RenderedFlow): StepSection[] {
  const end = plan.steps.at(-1);
  if (!end || !isSuccessEnd(end.node)) return sections;
  const titleAddsToName = slugOf(end.title) !== end.word;
  const isOnlySection = sections.length <= 1;
  // A hook may name the end as its trigger.
  const mayTriggerHook = enabledHooks(workflow).length > 0;
  if (titleAddsToName || isOnlySection || mayTriggerHook) return sections;
  return isRoutedTo(end, plan, sections) ? sections : sections.slice(0, -1);
}

/** Whether the text of any step tells the agent to go to `target`. */
function isRoutedTo(target: PlannedStep, plan: Plan, sections: StepSection[]): boolean {
  const leadsToTarget = (step: PlannedStep): boolean => jumpsFrom(step).some(({ to }) => to === target.number);
  const sectionsWithExits = sections.filter(({ exits }) => exits.length > 0);
  const idsWithExits = new Set(sectionsWithExits.map(({ node }) => node.id));
  const [start] = plan.steps;
  // The start has no section. The text above the first step says where it leads.
  const saysWhereToGo = (step: PlannedStep): boolean => step === start || idsWithExits.has(step.node.id);
  return plan.steps.some((step) => leadsToTarget(step) && saysWhereToGo(step));
}

export const wholeSection = (section: StepSection): Block[] => [
  section.heading,
  ...section.before,
  ...section.body,
  ...section.after,
];

/** Where to go after a step that does not say so itself, when it succeeds and when it fails. */
function orderRules(plan: Plan): string[] {
  const stop = stopInstruction(plan.flowId);
  if (readsInOrder(plan)) return [words(LAYOUT.inOrder, stop)];
  const onFailure = plan.steps.some(hasFailurePath) ? LAYOUT.unroutedFailure : LAYOUT.anyFailure;
  return [LAYOUT.asRouted, words(onFailure, stop)];
}

/** How to read the steps, and where to begin. */
export function guideBlocks(plan: Plan): Block[] {
  const { steps } = plan;
  const [start] = steps;
  const rules = orderRules(plan);
  if (steps.some(({ node }) => startsAgent(node))) {
    rules.push('A sub-agent knows only what you tell it, and its step is done when it has returned.');
  }
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  if (steps.some(({ node }) => onlyIfOf(node))) rules.push(ONLY_IF.guide);
  const guide = paragraph(rules.join(' '));
  if (!start || leadsStraightOn(plan, start)) return [guide];
  return [guide, paragraph(words(ROUTING.start, describeExit(plan, start, OUTPUT_PORT)))];
}

/**
 * Whether the export can tell the agent to do the steps from top to bottom. With parallel paths, the step below may
 * belong to another path. An opened skill keeps its author's order, which need not be the running order.
 */
const readsInOrder = ({ hasParallelPaths, byTitle }: Plan): boolean => !hasParallelPaths && !byTitle;

/** Whether a step leads only to the step below it, so that the export needs no "Next" line for it. */
function leadsStraightOn(plan: Plan, step: PlannedStep): boolean {
  if (!readsInOrder(plan) || hasFailurePath(step)) return false;
  const stepBelow = plan.steps[step.number + 1];
  return stepBelow !== undefined && describeExit(plan, step, OUTPUT_PORT) === stepName(plan, stepBelow.number);
}

const STOP = 'stop and tell the user';

const stopInstruction = (flowId: FlowId): string =>
  flowId === undefined ? STOP : 'stop and report that this sub-flow has failed';

const describeFailedCall = (plan: Plan, call: PlannedStep): string =>
  words(CALL.fails, stepName(plan, call.number), describeExit(plan, call, FAILURE_PORT));

const joinParallel = (targets: string[]): string =>
  targets.length === 1 ? targets.join('') : `${listInWords(targets)}, in parallel`;

const timesInWords = (count: number): string => (count === 1 ? ROUTING.once : words(ROUTING.times, count));

function describeTarget(plan: Plan, from: PlannedStep, { to, goesBack }: Jump): string {
  const endsItem = plan.steps[to]?.body?.has(from.node.id);
  return (goesBack ? 'back to ' : '') + stepName(plan, to) + (endsItem ? ', done with this item' : '');
}

/** Whether the wire leads back to a step that no other loop repeats, so that its limit tells how often that step runs. */
function isOnlyWayBack(plan: Plan, wire: Transition): boolean {
  const loops = plan.loops().innermostAround(wire.to);
  return loops.length === 1 && loops[0]?.back === wire;
}

/**
 * Puts the limit of a wire that has one into words, such as "at most 3 times". With `inAttempts`, the first attempt
 * counts too, as in Runsheet's replies and history: 3 times back are "up to 4 attempts". It adds a note if an outer loop
 * resets the count.
 */
function howOften(plan: Plan, wire: Transition, { inAttempts = false } = {}): string {
  const count = wire.maxIterations ?? 0;
  const limit = inAttempts ? words(ROUTING.attempts, count + 1) : words(ROUTING.atMost, timesInWords(count));
  return plan.loops().resetByOuterLoop.has(wire) ? `${limit} in each round of the outer loop` : limit;
}

/** The limit on the jump itself, if it has one. `afterLimit` says what to do once it is reached. */
function describeOwnLimit(plan: Plan, { maxIterations, transition }: Jump, afterLimit: string): string {
  if (maxIterations === undefined) return '';
  const limit = howOften(plan, transition, { inAttempts: isOnlyWayBack(plan, transition) });
  return afterLimit === STOP ? words(ROUTING.limitThenStop, limit) : words(ROUTING.limit, limit, afterLimit);
}

/**
 * Describes a loop limit that lies further along this jump's path, if there is one. The agent must know of it here, or
 * it would make one more attempt that nothing checks.
 */
function describeLimitAhead(plan: Plan, from: PlannedStep, jump: Jump): string {
  const atLimit = limitExitOf(plan, jump);
  if (!atLimit) return '';
  const instead = joinParallel(atLimit.jumps.map((one) => describeTarget(plan, from, one)));
  const limitedStep = stepName(plan, atLimit.step.number);
  return ` (do ${limitedStep} ${howOften(plan, atLimit.limit)}; after that, ${instead} instead)`;
}

/** Describes jumps that are taken together. `afterLimit` says what to do once one of them has reached its limit. */
function describeJumps(plan: Plan, from: PlannedStep, jumps: Jump[], afterLimit: string): string {
  const describeJump = (jump: Jump): string =>
    describeTarget(plan, from, jump) + describeOwnLimit(plan, jump, afterLimit) + describeLimitAhead(plan, from, jump);
  return joinParallel(jumps.map(describeJump));
}

/** Says where a port leads, such as "back to `fix` (up to 4 attempts; after that, `give-up`)". */
export function describeExit(plan: Plan, step: PlannedStep, port: string): string {
  const jumps = step.exits.get(port) ?? [];
  const usualJumps = jumps.filter(({ whenExhausted }) => !whenExhausted);
  const jumpsAtLimit = jumps.filter(({ whenExhausted }) => whenExhausted);
  const giveUp = step.caughtBy ? describeFailedCall(plan, step.caughtBy) : stopInstruction(plan.flowId);
  if (usualJumps.length === 0) {
    return isFailurePort(step.node, port) ? giveUp : 'stop, this path ends here';
  }
  const afterLimit = jumpsAtLimit.length > 0 ? describeJumps(plan, step, jumpsAtLimit, giveUp) : giveUp;
  return describeJumps(plan, step, usualJumps, afterLimit);
}

/** Says where to go from a step: a list of its `choices` with their targets, or else at most one "Next" line. */
function exitBlocks(plan: Plan, step: PlannedStep, choices?: BranchLine[], notes?: StepNotes): Block[] {
  if (isEnd(step.node)) {
    // Inside a called workflow, the only ends left are failures. Such an end takes the failure path of the call.
    return step.caughtBy ? [paragraph(words(ROUTING.next, describeExit(plan, step.caughtBy, FAILURE_PORT)))] : [];
  }
  if (!choices) return nextBlocks(plan, step);

  const items = withFailureBranch(step, choices).map((branch): Inline[] => {
    // A line with no port says what to do if no branch fits, such as "ask the user which to take".
    if ('instead' in branch) return [...branch.when, words(ROUTING.choice, branch.instead)];
    const note = notes?.choice?.(step, branch.port) ?? [];
    return [...branch.when, ...note, words(ROUTING.choice, describeExit(plan, step, branch.port))];
  });
  return list(items);
}

/** Adds a line for the step's failure path, unless its choices have one. */
function withFailureBranch(step: PlannedStep, choices: BranchLine[]): BranchLine[] {
  const listsFailure = choices.some((branch) => 'port' in branch && branch.port === FAILURE_PORT);
  if (!hasFailurePath(step) || listsFailure) return choices;
  return [...choices, { when: [ROUTING.failure], port: FAILURE_PORT }];
}

/** The "Next" line of a step that has no branches. */
function nextBlocks(plan: Plan, step: PlannedStep): Block[] {
  if (leadsStraightOn(plan, step)) return [];
  const onSuccess = describeExit(plan, step, OUTPUT_PORT);
  if (!hasFailurePath(step)) return [paragraph(words(ROUTING.next, onSuccess))];
  const onFailure = describeExit(plan, step, FAILURE_PORT);
  if (onFailure === onSuccess) return [paragraph(words(ROUTING.evenIfFailed, onSuccess))];
  return [paragraph(words(ROUTING.next, onSuccess), words(ROUTING.orFailure, onFailure))];
}

/**
 * Tells the agent to wait for the parallel paths that meet at this step. `waitsFor` has an item for each path, which
 * lists the numbers of the steps by which that path may arrive.
 */
function waitBlocks(plan: Plan, { waitsFor }: PlannedStep): Block[] {
  if (waitsFor.length === 0) return [];
  const paths = waitsFor.map((path) => {
    const lastSteps = path.map((number) => stepName(plan, number)).join(' or ');
    return path.length > 1 ? `either ${lastSteps}` : lastSteps;
  });
  // "a, b and c" would be ambiguous with an "either … or" in it, so that case reads "a and for either b or c".
  const isPlainList = paths.length > 2 && waitsFor.every((path) => path.length === 1);
  const awaited = isPlainList ? listInWords(paths) : paths.join(' and for ');
  return [paragraph(words(ROUTING.wait, awaited))];
}

// Puts into words where the agent goes from a step, and what it waits for there.
import type { FlowId } from '../workflow/document.ts';
import type { Transition } from '../workflow/graph/graph.ts';
import { FAILURE_PORT, OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { isEnd, isFailurePort } from '../workflow/node.ts';
import { type Block, type Inline, list, paragraph } from './markdown/tree.ts';
import { hasFailurePath, type Jump, limitExitOf, type Plan, type PlannedStep, stepName } from './plan.ts';
import type { BranchLine } from './steps/renderer.ts';
import { CALL, listInWords, ROUTING, words } from './wording.ts';

/**
 * Whether the export can tell the agent to do the steps from top to bottom. With parallel paths, the step below may
 * belong to another path. An opened skill keeps its author's order, which need not be the running order.
 */
export const readsInOrder = ({ hasParallelPaths, byTitle }: Plan): boolean => !hasParallelPaths && !byTitle;

/** Whether a step leads only to the step below it, so that the export needs no "Next" line for it. */
export function leadsStraightOn(plan: Plan, step: PlannedStep): boolean {
  if (!readsInOrder(plan) || hasFailurePath(step)) return false;
  const stepBelow = plan.steps[step.number + 1];
  return stepBelow !== undefined && describeExit(plan, step, OUTPUT_PORT) === stepName(plan, stepBelow.number);
}

const STOP = 'stop and tell the user';

export const stopInstruction = (flowId: FlowId): string =>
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
export function exitBlocks(
  plan: Plan,
  step: PlannedStep,
  choices?: BranchLine[],
  noteOnChoice?: (step: PlannedStep, port: string) => Inline[],
): Block[] {
  if (isEnd(step.node)) {
    // Inside a called workflow, the only ends left are failures. Such an end takes the failure path of the call.
    return step.caughtBy ? [paragraph(words(ROUTING.next, describeExit(plan, step.caughtBy, FAILURE_PORT)))] : [];
  }
  if (!choices) return nextBlocks(plan, step);

  const items = withFailureBranch(step, choices).map((branch): Inline[] => {
    // A line with no port says what to do if no branch fits, such as "ask the user which to take".
    if ('instead' in branch) return [...branch.when, words(ROUTING.choice, branch.instead)];
    const note = noteOnChoice?.(step, branch.port) ?? [];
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
export function waitBlocks(plan: Plan, { waitsFor }: PlannedStep): Block[] {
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

// Where each step of a tracked run leads, and which loops it is in.
import { loopKey, type RunExit, type RunPlan, type RunStep, type RunTarget } from '../../engine/plan.ts';
import type { Transition } from '../../workflow/graph/graph.ts';
import type { Loop } from '../../workflow/graph/loop-nesting.ts';
import type { Loops } from '../../workflow/graph/loops.ts';
import type { Port } from '../../workflow/kinds/kind.ts';
import { isDecision, isFailure, portsOf } from '../../workflow/node.ts';
import { groupBy, unlessEmpty } from '../../workflow/values.ts';
import { type Jump, jumpsFrom, limitExitOf, type Plan, type PlannedStep } from '../plan.ts';
import { rulesOf } from './used-results.ts';

const MAX_BRANCH_WORDS = 8;

/** What is worked out once, for all steps of a plan. */
export interface RouteFacts {
  plan: Plan;
  loops: Loops;
  /** By step: its jumps that have a limit, or that are taken once a limit is reached. */
  limitJumps: Map<string, Jump[]>;
  /** The ids of the steps that a loop leaves out once its limit is reached. */
  skippedAtLimit: Set<string>;
}

export function routeFactsOf(plan: Plan): RouteFacts {
  const loops = plan.loops();
  const jumps = plan.steps.flatMap(jumpsFrom);
  const limitJumps = jumps.filter(({ maxIterations, whenExhausted }) => maxIterations !== undefined || whenExhausted);
  return {
    plan,
    loops,
    limitJumps: groupBy(limitJumps, ({ transition }) => transition.from),
    skippedAtLimit: new Set([...loops.limitsAhead.values()].flatMap((ahead) => ahead.steps)),
  };
}

export const idAt = ({ steps }: Plan, number: number): string => steps[number]?.node.id ?? '';

const loopKeyOf = ({ connection, to }: Transition): string => loopKey({ wire: connection.id, step: to });

/** Where a step leads, if it has one exit with one wire. Its failure path does not count. */
export function onlyTargetOf({ exits }: RunStep): RunTarget | undefined {
  const targets = exits.flatMap(({ to }) => to);
  return exits.length === 1 && targets.length === 1 ? targets[0] : undefined;
}

/** The ids of the steps that a parallel for-each starts once for each item. */
export function parallelItemSteps({ steps }: RunPlan): Set<string> {
  const parallelLoops = steps.filter(({ forEach }) => forEach?.parallel);
  // The first exit of a for-each leads to its body.
  const targets = parallelLoops.flatMap(({ exits }) => exits[0]?.to ?? []);
  return new Set(targets.map(({ step }) => step));
}

/** Names each branch by the plain words of its label. If that name would be ambiguous, it uses the branch's number. */
function branchWords(ports: Port[]): string[] {
  const branches = ports.map(({ id, label = id }) => ({ id, word: firstWordsOf(label) }));
  const byId = groupBy(branches, ({ id }) => id);
  const byWord = groupBy(branches, ({ word }) => word.toLowerCase());
  return branches.map((branch, index) => {
    const { word } = branch;
    const isEmptyOrNumber = /^\d*$/.test(word);
    const named = [byId.get(word), byWord.get(word.toLowerCase())];
    const namesAnother = named.some((matches) => matches?.some((other) => other !== branch));
    return isEmptyOrNumber || namesAnother ? String(index + 1) : word;
  });
}

function firstWordsOf(label: string): string {
  const words = label.match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*/gu) ?? [];
  return words.slice(0, MAX_BRANCH_WORDS).join(' ');
}

/**
 * Turns each of a step's ports into an exit. The failure port's exit is returned as `failure`, and the others as
 * `exits`.
 */
export function exitFieldsOf(
  { node, exits: jumpsByPort }: PlannedStep,
  facts: RouteFacts,
): Pick<RunStep, 'exits' | 'failure'> {
  const ports = portsOf(node);
  const rules = rulesOf(node);
  const words = isDecision(node) ? branchWords(ports) : [];
  const exits: RunExit[] = ports.map(({ id, label }, index) => ({
    port: id,
    word: words[index] ?? id,
    label,
    rule: rules.get(id),
    to: (jumpsByPort.get(id) ?? []).map((jump) => targetOf(jump, facts)),
  }));
  const failureIndex = ports.findIndex(isFailure);
  const failure = failureIndex >= 0 ? exits[failureIndex] : undefined;
  return { exits: exits.filter((exit) => exit !== failure), failure };
}

/** A jump as the run plan stores it. */
function targetOf(jump: Jump, { plan, loops }: RouteFacts): RunTarget {
  const { to, transition, maxIterations, whenExhausted, loops: goesBack } = jump;
  // A wire back to a for-each, from its body or from itself, starts the next item and is no loop.
  const forEachBody = plan.steps[to]?.body;
  const isNextItem = forEachBody && (forEachBody.has(transition.from) || transition.from === transition.to);
  const limitedStepAhead = limitExitOf(plan, jump)?.step;
  return {
    step: idAt(plan, to),
    wire: transition.connection.id,
    maxIterations,
    whenExhausted: whenExhausted || undefined,
    wayOutAt: limitedStepAhead?.node.id,
    loops: (goesBack && !isNextItem) || undefined,
    resets: unlessEmpty(countsResetBy(transition, loops)),
  };
}

/** A wire that starts a new round resets the counts of the inner loops, and of the joins that must run again. */
function countsResetBy(transition: Transition, { rounds }: Loops): string[] {
  const reset = rounds.get(transition);
  return reset ? [...reset.transitions.map(loopKeyOf), ...reset.joins] : [];
}

/** The wires of the loops that a step is in. If it is in only one, this also says how often it can run. */
export function loopAround(id: string, facts: RouteFacts): RunStep['loop'] {
  const around = facts.loops.innermostAround(id);
  const [first] = around;
  if (!first) return undefined;
  const wires = around.map((loop) => loopKeyOf(loop.back));
  if (around.length > 1) return { wires };
  return { wires, attempts: mostAttempts(id, first, facts) };
}

/**
 * Returns how often a step in a loop can run, or undefined if the loop has no limit. With a limit of N, the test in a
 * test-and-fix loop runs at most N + 1 times. The fix misses that last round, and runs at most N times.
 */
function mostAttempts(id: string, loop: Loop, facts: RouteFacts): number | undefined {
  // A loop's tail is the last step that can leave the loop, followed by the steps from there to the wire back.
  const tailJumps = loop.tail.flatMap((stepId) => facts.limitJumps.get(stepId) ?? []);
  const limited = tailJumps.find(
    ({ transition, maxIterations }) => maxIterations !== undefined && leadsToNextRound(transition, loop),
  );
  if (!limited?.maxIterations) return undefined;

  const missedSteps = tailMissedInLastRound(loop, tailJumps, limited.transition.from);
  const missesLastRound = missedSteps.includes(id) || facts.skippedAtLimit.has(id);
  return missesLastRound ? limited.maxIterations : limited.maxIterations + 1;
}

/**
 * In the last round, the run leaves a loop at the tail's first step. But if the step with the limited wire has another
 * wire for when the limit is reached, the run continues as far as that step.
 */
function tailMissedInLastRound({ tail }: Loop, tailJumps: Jump[], limitedStep: string): string[] {
  const hasAlternative = tailJumps.some((jump) => jump.whenExhausted && jump.transition.from === limitedStep);
  const lastIndexThatRuns = hasAlternative ? tail.indexOf(limitedStep) : 0;
  return tail.slice(lastIndexThatRuns + 1);
}

/** Whether a transition out of a step in the loop's tail is the wire back, or leads along the tail towards it. */
function leadsToNextRound(transition: Transition, { members, tail, back }: Loop): boolean {
  const stepsAfterLastExit = tail.slice(1);
  return transition === back || (members.has(transition.to) && stepsAfterLastExit.includes(transition.to));
}

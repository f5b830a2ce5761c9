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
export interface RouteLookups {
  plan: Plan;
  loops: Loops;
  /** By step: its wires that have a limit. */
  limitedWires: Map<string, Jump[]>;
  /** The ids of the steps that have a wire to take once a limit is reached. */
  stepsWithWireAtLimit: Set<string>;
  /** The ids of the steps that lead only to a wire with a limit. A run skips them once that limit is reached. */
  stepsSkippedAtLimit: Set<string>;
}

export function routeLookupsOf(plan: Plan): RouteLookups {
  const loops = plan.loops();
  const jumps = plan.steps.flatMap(jumpsFrom);
  const withLimit = jumps.filter(({ maxIterations }) => maxIterations !== undefined);
  const wiresAtLimit = jumps.filter(({ whenExhausted }) => whenExhausted);
  return {
    plan,
    loops,
    limitedWires: groupBy(withLimit, ({ transition }) => transition.from),
    stepsWithWireAtLimit: new Set(wiresAtLimit.map(({ transition }) => transition.from)),
    stepsSkippedAtLimit: new Set([...loops.limitsAhead.values()].flatMap((ahead) => ahead.steps)),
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
  lookups: RouteLookups,
): Pick<RunStep, 'exits' | 'failure'> {
  const ports = portsOf(node);
  const rules = rulesOf(node);
  const words = isDecision(node) ? branchWords(ports) : [];
  const exits: RunExit[] = ports.map(({ id, label }, index) => ({
    port: id,
    word: words[index] ?? id,
    label,
    rule: rules.get(id),
    to: (jumpsByPort.get(id) ?? []).map((jump) => targetOf(jump, lookups)),
  }));
  const failureIndex = ports.findIndex(isFailure);
  const failure = failureIndex >= 0 ? exits[failureIndex] : undefined;
  return { exits: exits.filter((exit) => exit !== failure), failure };
}

/** Converts a wire of the export's plan into the form that the run plan stores. */
function targetOf(jump: Jump, { plan, loops }: RouteLookups): RunTarget {
  const { from, to, connection } = jump.transition;
  // A wire back to a for-each, from its body or from itself, starts the next item and is no loop.
  const forEachBody = plan.steps[jump.to]?.body;
  const startsNextItem = forEachBody && (forEachBody.has(from) || from === to);
  const repeatsLoop = jump.goesBack && !startsNextItem;
  // If this wire leads straight to one that has reached its limit, the run leaves at once by that step's other wire.
  const laterStepWithLimit = limitExitOf(plan, jump)?.step;
  return {
    step: idAt(plan, jump.to),
    wire: connection.id,
    maxIterations: jump.maxIterations,
    whenExhausted: jump.whenExhausted || undefined,
    wayOutAt: laterStepWithLimit?.node.id,
    loops: repeatsLoop || undefined,
    resets: unlessEmpty(countsResetBy(jump.transition, loops)),
  };
}

/** A wire that starts a new round resets the counts of the inner loops, and of the joins that must run again. */
function countsResetBy(transition: Transition, { resetOnRepeat }: Loops): string[] {
  const reset = resetOnRepeat.get(transition);
  return reset ? [...reset.transitions.map(loopKeyOf), ...reset.joins] : [];
}

/** The wires of the loops that a step is in. If it is in only one, this also says how often it can run. */
export function loopAround(id: string, lookups: RouteLookups): RunStep['loop'] {
  const around = lookups.loops.innermostAround(id);
  const [first] = around;
  if (!first) return undefined;
  const wires = around.map((loop) => loopKeyOf(loop.back));
  if (around.length > 1) return { wires };
  return { wires, attempts: mostAttempts(id, first, lookups) };
}

/** Returns how often a step in a loop can run, or undefined if the loop has no limit. */
function mostAttempts(id: string, loop: Loop, lookups: RouteLookups): number | undefined {
  const limitedWire = limitedWireOf(loop, lookups);
  if (!limitedWire?.maxIterations) return undefined;
  const { maxIterations: repeats, transition } = limitedWire;
  // With 2 repeats, a run goes test, fix, test, fix, test. The fix only prepares a repeat, so it runs once less.
  const onlyPreparesRepeat =
    lookups.stepsSkippedAtLimit.has(id) || stepsAfterExitAtLimit(loop, transition.from, lookups).includes(id);
  return onlyPreparesRepeat ? repeats : repeats + 1;
}

/**
 * The wire that limits a loop. In `build → test → fix → build`, where `test` branches to decide whether to repeat, it is
 * `test → fix` or `fix → build`.
 */
function limitedWireOf(
  { members, stepsFromDecisionToRepeat, back }: Loop,
  { limitedWires }: RouteLookups,
): Jump | undefined {
  const stepsAfterDecision = stepsFromDecisionToRepeat.slice(1).filter((id) => members.has(id));
  const leadsToRepeat = ({ transition }: Jump): boolean =>
    transition === back || stepsAfterDecision.includes(transition.to);
  return stepsFromDecisionToRepeat.flatMap((id) => limitedWires.get(id) ?? []).find(leadsToRepeat);
}

/**
 * The steps that a loop's last attempt leaves out. At the limit, a run exits at the source of the limited wire, if that
 * has a wire for this case. Otherwise it exits at the step that decides whether to repeat, such as a test.
 */
function stepsAfterExitAtLimit(
  { stepsFromDecisionToRepeat }: Loop,
  sourceOfLimitedWire: string,
  { stepsWithWireAtLimit }: RouteLookups,
): string[] {
  const [decidingStep = sourceOfLimitedWire] = stepsFromDecisionToRepeat;
  const lastStepThatRuns = stepsWithWireAtLimit.has(sourceOfLimitedWire) ? sourceOfLimitedWire : decidingStep;
  return stepsFromDecisionToRepeat.slice(stepsFromDecisionToRepeat.indexOf(lastStepThatRuns) + 1);
}

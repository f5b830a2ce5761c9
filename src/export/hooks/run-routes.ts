// Where each step of a tracked run leads, and which loops it is in.
import { loopKey, type RunExit, type RunStep, type RunTarget } from '../../engine/plan.ts';
import type { Transition } from '../../workflow/graph/graph.ts';
import type { Loop, Loops } from '../../workflow/graph/loops.ts';
import type { Port } from '../../workflow/kinds/kind.ts';
import { isDecision, isFailure, portsOf } from '../../workflow/node.ts';
import { unlessEmpty } from '../../workflow/values.ts';
import { type Jump, limitExitOf, type Plan, type PlannedStep } from '../plan.ts';

import { rulesOf } from './used-results.ts';

const MAX_BRANCH_WORDS = 8;

/** What is worked out once, for all steps of a plan. */
export interface RouteFacts {
  plan: Plan;
  loops: Loops;
  stepsById: Map<string, PlannedStep>;
  /** The ids of the steps that a loop leaves out once its limit is reached. */
  skippedAtLimit: Set<string>;
}

export function routeFactsOf(plan: Plan): RouteFacts {
  const loops = plan.loops();
  return {
    plan,
    loops,
    stepsById: new Map(plan.steps.map((step) => [step.node.id, step])),
    skippedAtLimit: new Set([...loops.limitsAhead.values()].flatMap((ahead) => ahead.steps)),
  };
}

export const idAt = ({ steps }: Plan, number: number): string => steps[number]?.node.id ?? '';

const keyOf = ({ connection, to }: Transition): string => loopKey({ wire: connection.id, step: to });

/** Names each branch by the plain words of its label. If that name would be ambiguous, it uses the branch's number. */
function branchWords(ports: Port[]): string[] {
  const words = ports.map(({ id, label = id }) => firstWordsOf(label));
  function isAmbiguous(word: string, index: number): boolean {
    const isEmptyOrNumber = /^\d*$/.test(word);
    const namesPort = ({ id }: Port, other: number): boolean =>
      id === word || words[other]?.toLowerCase() === word.toLowerCase();
    return isEmptyOrNumber || ports.some((port, other) => other !== index && namesPort(port, other));
  }
  return words.map((word, index) => (isAmbiguous(word, index) ? String(index + 1) : word));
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
  { node, exits: jumps }: PlannedStep,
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
    to: (jumps.get(id) ?? []).map((jump) => targetOf(jump, facts)),
  }));
  const failure = exits[ports.findIndex(isFailure)];
  return { exits: exits.filter((exit) => exit !== failure), failure };
}

function targetOf(jump: Jump, { plan, loops }: RouteFacts): RunTarget {
  const { to, transition, maxIterations, whenExhausted, loops: goesBack } = jump;
  const { transitions = [], joins = [] } = loops.rounds.get(transition) ?? {};
  // A wire back to a for-each, from its body or from itself, starts the next item and is no loop.
  const forEachBody = plan.steps[to]?.body;
  const isNextItem = forEachBody && (forEachBody.has(transition.from) || transition.from === transition.to);
  return {
    step: idAt(plan, to),
    wire: transition.connection.id,
    maxIterations,
    whenExhausted: whenExhausted || undefined,
    wayOutAt: limitExitOf(plan, jump)?.step.node.id,
    loops: (goesBack && !isNextItem) || undefined,
    resets: unlessEmpty([...transitions.map(keyOf), ...joins]),
  };
}

/** The wires of the loops that a step is in. If it is in only one, this also says how often it can run. */
export function loopAround(id: string, facts: RouteFacts): RunStep['loop'] {
  const around = facts.loops.around(id);
  const [first] = around;
  if (!first) return undefined;
  const wires = around.map((loop) => keyOf(loop.back));
  if (around.length > 1) return { wires };
  return { wires, attempts: mostAttempts(id, first, facts) };
}

/**
 * Returns how often a step in a loop can run, or undefined if the loop has no limit. With a limit of N, a step up to
 * the loop's last exit runs at most N + 1 times. A step after that exit, such as the fix after a test, runs at most N
 * times.
 */
function mostAttempts(id: string, { members, tail, back }: Loop, facts: RouteFacts): number | undefined {
  const tailSteps = tail.flatMap((one) => facts.stepsById.get(one) ?? []);
  const jumps = tailSteps.flatMap(({ exits }) => [...exits.values()].flat());
  const staysInLoop = (transition: Transition): boolean =>
    transition === back || (members.has(transition.to) && tail.indexOf(transition.to) > 0);
  const limited = jumps.find(({ transition, maxIterations }) => maxIterations !== undefined && staysInLoop(transition));
  if (!limited?.maxIterations) return undefined;

  // The tail starts with the last step that can leave the loop, and ends at the wire back. Earlier steps get -1.
  const position = tail.indexOf(id);
  const { from } = limited.transition;
  // If the limited wire has an alternative for when the limit is reached, the steps up to it run in the last round too.
  const continuesAtLimit = jumps.some(({ whenExhausted, transition }) => whenExhausted && transition.from === from);
  const isAfterLastExit = position > 0 && (!continuesAtLimit || position > tail.indexOf(from));
  const missesLastRound = facts.skippedAtLimit.has(id) || isAfterLastExit;
  return missesLastRound ? limited.maxIterations : limited.maxIterations + 1;
}

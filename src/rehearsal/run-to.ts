import {
  exitsOf,
  hasOutsideOutcome,
  isAutomatic,
  isEnd,
  needsBranch,
  type RunExit,
  type RunStep,
} from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import { type Answer, chosenBranch, type Pending } from './answers.ts';
import { distanceFinder } from './prepare.ts';
import { answerMove, isMoveFor, type Move, type Rehearsal, rehearse } from './rehearse.ts';
import type { Simulation } from './simulation.ts';

/** The search gives up after this many answers, because a rule may keep a loop going whatever the answers are. */
const MAX_NEW_MOVES = 1000;

/** Returns the answer that `moves` hold for the next visit, and the moves that remain after that visit. */
export function takeNextVisit(moves: Move[], pending: Pending): { answer?: Answer; remaining: Move[] } {
  const answerIndex = moves.findIndex((move) => 'answer' in move && isMoveFor(pending, move));
  const move = moves[answerIndex];
  if (!move || !('answer' in move)) return { remaining: moves };
  // The visit is its answer, and the tool calls and stops at the same step before that answer.
  const isInVisit = (other: Move, index: number): boolean => index <= answerIndex && isMoveFor(pending, other);
  return { answer: move.answer, remaining: moves.filter((other, index) => !isInVisit(other, index)) };
}

/** The step to run to, with the distance to it from each step that leads there. */
interface TargetStep {
  id: string;
  distances: Map<string, number>;
}

/** The shortest distance to the target from the steps behind these exits. It is `Infinity` if none leads there. */
function distanceThrough(exits: (RunExit | undefined)[], { distances }: TargetStep): number {
  const nextSteps = exits.flatMap((exit) => exit?.to ?? []);
  return Math.min(...nextSteps.map(({ step }) => distances.get(step) ?? Infinity));
}

function exitsTakenBy(step: RunStep, answer: Answer): (RunExit | undefined)[] {
  if (answer.failed || answer.exitCode) return [step.failure];
  return needsBranch(step) ? [chosenBranch(step, answer)] : step.exits;
}

/** One answer for each of the step's branches. The branch with the shortest way to the target comes first. */
function branchAnswers(step: RunStep, target: TargetStep): Answer[] {
  const distanceOf = (exit: RunExit): number => distanceThrough([exit], target);
  const nearestFirst = step.exits.toSorted((a, b) => distanceOf(a) - distanceOf(b));
  return nearestFirst.map(({ port }) => ({ branch: port }));
}

/**
 * Returns the first of these that can lead to the target: the earlier answer, a success, or a failure. If none can, it
 * returns a plain success. A hook keeps its earlier answer, unless that would end the run.
 */
function answerTowards(target: TargetStep, pending: Pending, earlier: Answer | undefined): Answer {
  if (pending.kind === 'hook') {
    const wouldEndRun = earlier?.failed && pending.hook.required;
    return earlier && !wouldEndRun ? earlier : {};
  }
  const { step } = pending;
  const leadsToTarget = (answer: Answer): boolean => distanceThrough(exitsTakenBy(step, answer), target) < Infinity;
  if (earlier && leadsToTarget(earlier)) return earlier;

  // A for-each needs an item to reach a step in its body.
  const plainSuccess: Answer = step.forEach?.body.includes(target.id) ? { output: ['item'] } : {};
  const successes = needsBranch(step) ? branchAnswers(step, target) : [plainSuccess];
  return [...successes, { failed: true }].find(leadsToTarget) ?? plainSuccess;
}

/**
 * Whether the run waits at the target step, or has passed a target at which no run waits, such as an end.
 * `stepsBefore` is how many steps had finished when the search began, so that an earlier visit does not count.
 */
function hasReached(simulation: Simulation, targetId: string, stepsBefore: number): boolean {
  const isWaitingAtTarget = simulation.pending().some(({ id, kind }) => id === targetId && kind !== 'hook');
  if (isWaitingAtTarget) return true;
  const step = stepOf(simulation.prepared.plan, targetId);
  if (!step) return false;
  // History has no entry for an end that the run has passed.
  if (isEnd(step)) return simulation.state.record.done.includes(targetId);
  // A run never waits at a rule or at a for-each over a variable, so passing it counts.
  const needsNoAnswer = isAutomatic(step) && !hasOutsideOutcome(step);
  if (!needsNoAnswer) return false;
  const stepsSinceSearchBegan = simulation.historyWithoutSkips.slice(stepsBefore);
  return stepsSinceSearchBegan.some(({ nodeId }) => nodeId === targetId);
}

/**
 * Continues a rehearsal until the run next comes to the step `targetId`. It uses the `earlier` moves where it can, and
 * returns those that it did not use as `remaining`. It does not make up values to satisfy a rule.
 */
export function runTo(
  rehearsal: Rehearsal,
  targetId: string,
  earlier: Move[],
): { moves: Move[]; remaining: Move[]; isReached: boolean } {
  const { prepared, environment } = rehearsal.simulation;
  const target = { id: targetId, distances: distanceFinder(prepared.plan)([targetId]) };
  const canLeadToTarget = (pending: Pending): boolean =>
    pending.kind === 'hook' || distanceThrough(exitsOf(pending.step), target) < Infinity;

  const moves = rehearsal.played.map(({ move }) => move);
  // The given simulation is still on screen, so this works on a copy.
  const { simulation } = rehearse(prepared, rehearsal.inputs, moves, environment);
  const stepsBefore = simulation.historyWithoutSkips.length;
  let remaining = earlier;

  for (let count = 0; count < MAX_NEW_MOVES; count++) {
    const pending = simulation.pending().find(canLeadToTarget);
    if (!pending) break;
    const visit = takeNextVisit(remaining, pending);
    const answer = answerTowards(target, pending, visit.answer);
    try {
      simulation.answer(pending, answer);
    } catch (error) {
      // The engine refused the answer, so the rehearsal stays at this step, where the user can give another.
      if (error instanceof UserError) break;
      throw error;
    }
    moves.push(answerMove(pending, answer));
    remaining = visit.remaining;
    if (hasReached(simulation, targetId, stepsBefore)) return { moves, remaining, isReached: true };
  }
  return { moves, remaining, isReached: false };
}

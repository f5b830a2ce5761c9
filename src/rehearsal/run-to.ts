import { exitsOf, isAutomatic, needsBranch, type RunExit, type RunStep } from '../engine/plan.ts';
import { stepOf } from '../engine/run.ts';
import type { Answer, Ask } from './answers.ts';
import { branchNamed } from './names.ts';
import { isMoveFor, type Move, play, type Rehearsal } from './rehearse.ts';
import { distancesTo } from './stage.ts';
import { Walk } from './walk.ts';

/** A rule may keep a loop going whatever is answered. */
const MAX_MOVES = 1000;

/** The answer that `moves` hold for the next visit, and what is left of them after that visit. */
export function nextVisitIn(moves: Move[], ask: Ask): { answer?: Answer; rest: Move[] } {
  const end = moves.findIndex((move) => 'answer' in move && isMoveFor(ask, move));
  const move = moves[end];
  const rest = moves.filter((other, index) => index > end || !isMoveFor(ask, other));
  return { answer: move && 'answer' in move ? move.answer : undefined, rest };
}

function exitsTakenBy(step: RunStep, { failed, exitCode, branch }: Answer): (RunExit | undefined)[] {
  if (failed || exitCode) return [step.failure];
  return needsBranch(step) ? [branchNamed(step, branch ?? '')] : step.exits;
}

/**
 * Goes on until the run next comes to the step `target`. It gives the `earlier` answers wherever they can still lead
 * there, and otherwise the plainest one that takes the shortest way. It makes up no value to steer a rule.
 */
export function runTo(
  { walk: { stage, environment }, inputs, taken }: Rehearsal,
  target: string,
  earlier: Move[],
): { moves: Move[]; rest: Move[]; isReached: boolean } {
  const distances = distancesTo(stage.plan, [target]);
  const distanceBy = (exits: (RunExit | undefined)[]): number =>
    Math.min(...exits.flatMap((exit) => exit?.to.map(({ step }) => distances.get(step) ?? Infinity) ?? []));

  function answerTo(ask: Ask, given: Answer | undefined): Answer {
    if (ask.kind === 'hook') return given && !(given.failed && ask.hook.required) ? given : {};
    const { step } = ask;
    const distanceOf = (answer: Answer): number => distanceBy(exitsTakenBy(step, answer));
    const plain = step.forEach?.body.includes(target) ? { output: ['item'] } : {};
    const branches = step.exits.map(({ port }) => ({ branch: port })).sort((a, b) => distanceOf(a) - distanceOf(b));
    const answers = [given ?? [], needsBranch(step) ? branches : plain, { failed: true }].flat();
    return answers.find((answer) => distanceOf(answer) < Infinity) ?? plain;
  }

  const goal = stepOf(stage.plan, target);
  const isUnasked = goal && isAutomatic(goal) && !goal.command;
  const walk = new Walk(stage, environment);
  let [count, stepsBefore, rest, isReached] = [0, 0, earlier, false];
  const further = play(walk, inputs, (asks) => {
    const replayed = taken[count++];
    const same = replayed && asks.find((ask) => isMoveFor(ask, replayed.move));
    if (same) return { ask: same, move: replayed.move };
    if (count === taken.length + 1) stepsBefore = walk.steps.length;
    else {
      isReached =
        asks.some(({ id, kind }) => id === target && kind !== 'hook') ||
        (isUnasked && walk.steps.slice(stepsBefore).some(({ nodeId }) => nodeId === target)) ||
        (goal?.exits.length === 0 && walk.state.record.done.includes(target));
    }
    const ask = asks.find((one) => one.kind === 'hook' || distanceBy(exitsOf(one.step)) < Infinity);
    if (isReached || !ask || count > taken.length + MAX_MOVES) return undefined;
    const visit = nextVisitIn(rest, ask);
    rest = visit.rest;
    return { ask, move: { id: ask.id, isHook: ask.kind === 'hook', answer: answerTo(ask, visit.answer) } };
  });
  return { moves: further.taken.map(({ move }) => move), rest, isReached };
}

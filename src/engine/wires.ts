// Follows the wires that leave a step, and counts the rounds of loops.

import { recordDecision } from './ends.ts';
import {
  hasJoinBegun,
  incrementCount,
  lastStepOfExhaustedLoop,
  limitReason,
  loopLimitAhead,
  resetCounts,
  targetsOf,
} from './loops.ts';
import { exitAt, loopKey, type RunStep, type RunTarget } from './plan.ts';
import { endRunAt, type RunDraft, stepOf } from './run.ts';
import { including } from './steps.ts';

/** Rules and commands need no agent, so a loop of them with no limit could run for ever. */
export const MAX_UNATTENDED_ROUNDS = 1000;

/** Follows a port's wires. Returns false if a loop has failed the run. */
export function leaveStep(run: RunDraft, step: RunStep, port: string | undefined): boolean {
  const exit = exitAt(step, port);
  if (!exit) return true;
  const limit = loopLimitAhead(run, step, exit);
  if (limit) {
    // A resumed run reads this to know which loop's count to reset.
    run.progress.spent = loopKey(limit.target);
    endRunAt(run, step.id, limitReason(limit));
    return false;
  }

  const targets = targetsOf(run, exit);
  const repeatsWithoutLimit = targets.some(({ loops, maxIterations }) => loops && maxIterations === undefined);
  if (repeatsWithoutLimit && countUnattendedRound(run) > MAX_UNATTENDED_ROUNDS) {
    const rounds = `${MAX_UNATTENDED_ROUNDS} times without a step for the agent`;
    endRunAt(run, step.id, `The loop from "${step.title}" has repeated ${rounds}. Give it a limit or an exit.`);
    return false;
  }

  recordDecision(run, step, exit);
  for (const target of targets) {
    if (!followWire(run, step, target)) return false;
  }
  return true;
}

/** Returns the new count. */
function countUnattendedRound({ progress }: RunDraft): number {
  progress.unattended = (progress.unattended ?? 0) + 1;
  return progress.unattended;
}

/** Takes the wire to its target. Returns false if a loop has failed the run. */
function followWire(run: RunDraft, from: RunStep, target: RunTarget): boolean {
  const { progress } = run;
  recordWireTaken(run, target);
  // In the loop "test, edit, back to test", an edit after the last allowed test would never be tested. So the run skips
  // the edit, and goes on from its only exit, which then leads out of the loop.
  const lastLoopStep = lastStepOfExhaustedLoop(run, target);
  if (lastLoopStep) return leaveStep(run, lastLoopStep, lastLoopStep.exits[0]?.port);

  const isJoinThatHasRun = stepOf(run.plan, target.step)?.runsOnce && hasJoinBegun(run, target.step);
  if (!isJoinThatHasRun) progress.arrivals = [...progress.arrivals, { from: from.id, to: target.step }];
  return true;
}

function recordWireTaken(run: RunDraft, target: RunTarget): void {
  // The wire may begin a new round of an outer loop, in which the inner loops and joins start afresh.
  resetCounts(run, target.resets ?? []);
  // A wire's count gives the number of a loop's attempt, and is compared with the wire's limit.
  if (target.loops || target.maxIterations !== undefined) incrementCount(run, loopKey(target));
  run.record.wires = including(run.record.wires, target.wire);
}

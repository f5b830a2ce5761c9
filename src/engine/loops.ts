import { exitsOf, loopKey, type RunExit, type RunStep, type RunTarget } from './plan.ts';
import { canContinueAfterFailure, type PlannedRun, type RunDraft, stepOf } from './run.ts';

/** A wire that has reached its limit, and has no other wire to take its place. */
interface ReachedLimit {
  from: RunStep;
  target: RunTarget;
}

const hasReachedLimit = ({ progress }: PlannedRun, target: RunTarget): boolean =>
  target.maxIterations !== undefined && (progress.loops[loopKey(target)] ?? 0) >= target.maxIterations;

/** Where an exit leads now. Once a wire has reached its limit, the exit's `whenExhausted` wires replace it. */
export function targetsOf(run: PlannedRun, { to }: RunExit): RunTarget[] {
  const usual = to.filter(({ whenExhausted }) => !whenExhausted);
  const hasReplacement = usual.length < to.length;
  const isAtLimit = usual.some((target) => hasReachedLimit(run, target));
  if (!hasReplacement || !isAtLimit) return usual;
  return to.filter((target) => target.whenExhausted || !hasReachedLimit(run, target));
}

/** Returns the loop limit that would stop the run if it took this exit. */
export function loopLimitAhead(run: PlannedRun, step: RunStep, exit: RunExit): ReachedLimit | undefined {
  const hasLoopCounts = Object.keys(run.progress.loops).length > 0;
  if (!hasLoopCounts) return undefined;
  // Entering a called workflow is not a decision, although the call may have a failure exit too.
  const entersCalledWorkflow = step.call && exit !== step.failure;
  if (entersCalledWorkflow) return undefined;
  const isDecision = step.exits.length > 1 || step.failure !== undefined;
  // A decision looks further, so that the agent is not sent to make a fix that the limit would not let it test.
  return isDecision ? limitOnCertainPath(run, step, exit) : limitAmong(run, step, targetsOf(run, exit));
}

function limitAmong(run: PlannedRun, from: RunStep, targets: RunTarget[]): ReachedLimit | undefined {
  const target = targets.find((one) => hasReachedLimit(run, one));
  return target && { from, target };
}

/** Returns the first reached limit on this exit, or on the exits that the run is sure to take after it. */
function limitOnCertainPath(run: PlannedRun, step: RunStep, exit: RunExit): ReachedLimit | undefined {
  const exitsToFollow = new Map([[step, exit]]);
  // The loop also visits the entries that it adds.
  for (const [from, followed] of exitsToFollow) {
    const targets = targetsOf(run, followed);
    const limit = limitAmong(run, from, targets);
    if (limit) return limit;
    for (const [next, onlyExit] of certainExitsAfter(run, targets)) {
      if (!exitsToFollow.has(next)) exitsToFollow.set(next, onlyExit);
    }
  }
}

/** The steps at these targets that are sure to take one exit, each with that exit. */
function certainExitsAfter(run: PlannedRun, targets: RunTarget[]): Map<RunStep, RunExit> {
  const exits = new Map<RunStep, RunExit>();
  for (const target of targets) {
    // This wire resets loop counts, so the present counts say nothing about what follows it.
    if (target.resets) continue;
    const step = stepOf(run.plan, target.step);
    const exit = step && onlyExitOf(run, step);
    if (exit) exits.set(step, exit);
  }
  return exits;
}

/** The exit that a step is sure to take, if there is one. */
function onlyExitOf({ plan }: PlannedRun, step: RunStep): RunExit | undefined {
  const { command, direct, call, exits } = step;
  // A command, a direct call or a called workflow may yet fail, and its failure path may lead out of the loop.
  if ((command || direct || call) && canContinueAfterFailure(plan, step)) return undefined;
  return exits.length === 1 ? exits[0] : undefined;
}

/** The key of the loop whose limit has failed the run, if that is why it failed. */
export const loopAtLimit = ({ progress }: Pick<PlannedRun, 'progress'>): string | undefined => progress.spent;

export const limitReason = ({ from, target }: ReachedLimit): string =>
  `The loop from "${from.title}" has reached its limit of ${target.maxIterations}.`;

/**
 * If the wire leads into the rest of a loop that may not repeat again, returns that loop's last step. In the loop "test,
 * edit, back to test", the wire from the test to the edit is such a wire once the wire back has reached its limit.
 */
export function lastStepOfExhaustedLoop(run: PlannedRun, target: RunTarget): RunStep | undefined {
  // The export puts the id of the loop's last step on each wire of that kind.
  const lastStepId = target.wayOutAt;
  const lastStep = lastStepId === undefined ? undefined : stepOf(run.plan, lastStepId);
  return lastStep && isWireBackAtLimit(run, lastStep) ? lastStep : undefined;
}

/** A loop's last step has one exit. Its `whenExhausted` wires lead out of the loop, and the limit is on another wire. */
function isWireBackAtLimit(run: PlannedRun, lastStep: RunStep): boolean {
  const targets = lastStep.exits[0]?.to ?? [];
  return targets.some((target) => !target.whenExhausted && hasReachedLimit(run, target));
}

/** Whether a path that begins with one of these exits leads from the step back to itself. */
export function canRecur({ plan }: PlannedRun, step: RunStep, firstExits = exitsOf(step)): boolean {
  const reached = new Set([step]);
  // The loop also visits the steps that it adds.
  for (const from of reached) {
    const exits = from === step ? firstExits : exitsOf(from);
    for (const target of exits.flatMap(({ to }) => to)) {
      if (target.step === step.id) return true;
      const next = stepOf(plan, target.step);
      if (next) reached.add(next);
    }
  }
  return false;
}

/** Forgets how often these loops were taken, or that these joins have begun. */
export function resetCounts({ progress }: RunDraft, keys: readonly string[]): void {
  // This runs for every wire that is taken, so the counts are copied only if one of them changes.
  const hasCountToReset = keys.some((key) => Object.hasOwn(progress.loops, key));
  if (!hasCountToReset) return;
  const forgotten = new Set(keys);
  progress.loops = Object.fromEntries(Object.entries(progress.loops).filter(([key]) => !forgotten.has(key)));
}

export function incrementCount({ progress }: RunDraft, key: string): void {
  progress.loops = { ...progress.loops, [key]: (progress.loops[key] ?? 0) + 1 };
}

/** A join that runs only once is counted along with the loops, so that a loop around it resets both. */
export function markJoinBegun({ progress }: RunDraft, joinId: string): void {
  progress.loops = { ...progress.loops, [joinId]: 1 };
}

export const hasJoinBegun = ({ progress }: PlannedRun, joinId: string): boolean => progress.loops[joinId] === 1;

/** Which round of its own loop a step is in, from 1. */
export function attemptOf({ progress }: PlannedRun, { loop }: RunStep): number {
  let attempt = 1;
  for (const key of loop?.wires ?? []) attempt += progress.loops[key] ?? 0;
  return attempt;
}

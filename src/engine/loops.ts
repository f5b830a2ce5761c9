import { exitsOf, loopKey, type RunExit, type RunStep, type RunTarget } from './plan.ts';
import { type PlannedRun, type RunDraft, stepOf } from './run.ts';

/** A bounded wire that has been taken as often as it may, and has no other to take its place. */
export interface ReachedLimit {
  from: RunStep;
  target: RunTarget;
}

const hasReachedLimit = ({ progress }: PlannedRun, target: RunTarget): boolean =>
  target.maxIterations !== undefined && (progress.loops[loopKey(target)] ?? 0) >= target.maxIterations;

/** Where an exit leads now. */
export function targetsOf(run: PlannedRun, { to }: RunExit): RunTarget[] {
  const usual = to.filter(({ whenExhausted }) => !whenExhausted);
  if (usual.length === to.length || !usual.some((target) => hasReachedLimit(run, target))) return usual;
  return to.filter((target) => target.whenExhausted || !hasReachedLimit(run, target));
}

/** The limit that an exit runs into. After a choice, that includes one past steps that have no other way on. */
export function limitAhead(run: PlannedRun, step: RunStep, exit: RunExit): ReachedLimit | undefined {
  if (Object.keys(run.progress.loops).length === 0) return undefined;
  const isChoice = step.exits.length > 1 || step.failure !== undefined;
  const ways = new Map([[step, exit]]);
  for (const [from, way] of ways) {
    for (const target of targetsOf(run, way)) {
      if (hasReachedLimit(run, target)) return { from, target };
      const next = isChoice && !target.resets ? stepOf(run.plan, target.step) : undefined;
      const [only, ...others] = next?.exits ?? [];
      // A command's exit code is not known yet, and its failure path may lead out of the loop.
      const mayLeave = next?.command && next.failure?.to.length;
      if (next && only && others.length === 0 && !mayLeave && !ways.has(next)) ways.set(next, only);
    }
  }
}

/** The step whose way out replaces this target, because its loop has reached its limit. */
export function stepSkippedAtLimit(run: PlannedRun, { wayOutAt }: RunTarget): RunStep | undefined {
  const step = wayOutAt === undefined ? undefined : stepOf(run.plan, wayOutAt);
  const isAtLimit = step?.exits[0]?.to.some((target) => !target.whenExhausted && hasReachedLimit(run, target));
  return isAtLimit ? step : undefined;
}

/** Whether a path leads from the step back to itself. */
export function canRecur({ plan }: PlannedRun, step: RunStep): boolean {
  const reached = new Set([step]);
  for (const from of reached) {
    for (const target of exitsOf(from).flatMap(({ to }) => to)) {
      if (target.step === step.id) return true;
      const next = stepOf(plan, target.step);
      if (next) reached.add(next);
    }
  }
  return false;
}

export function resetCounts({ progress }: RunDraft, keys: readonly string[]): void {
  if (!keys.some((key) => Object.hasOwn(progress.loops, key))) return;
  const forgotten = new Set(keys);
  progress.loops = Object.fromEntries(Object.entries(progress.loops).filter(([key]) => !forgotten.has(key)));
}

export function incrementCount({ progress }: RunDraft, key: string): void {
  progress.loops = { ...progress.loops, [key]: (progress.loops[key] ?? 0) + 1 };
}

/** Which round of its own loop a step is in, from 1. */
export const attemptOf = ({ progress }: PlannedRun, { loop }: RunStep): number =>
  loop?.wires.reduce((sum, key) => sum + (progress.loops[key] ?? 0), 1) ?? 1;

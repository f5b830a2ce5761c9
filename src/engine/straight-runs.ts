// Each report costs a model turn. So where steps follow each other with nothing for Runsheet to do in between, the
// report of the last one counts for them all. The plan marks the others as `unreported`.
import { isAutomatic, isEnd, type RunPlan, type RunStep } from './plan.ts';
import { currentSteps, type PlannedRun, stepOf } from './run.ts';

/** Whether the agent is asked to report the step. */
export const needsReport = (step: RunStep): boolean => !step.unreported && !isEnd(step) && !isAutomatic(step);

/** The steps that one report covers: this one, and those after it up to the first that needs a report. */
export function straightRunFrom(plan: RunPlan, first: RunStep): RunStep[] {
  const steps = new Set([first]);
  // The loop also visits the steps that it adds.
  for (const step of steps) {
    // A step is `unreported` only if it leads to a single next step, so there is no other exit or wire to follow.
    const next = step.unreported ? stepOf(plan, step.exits[0]?.to[0]?.step) : undefined;
    if (next) steps.add(next);
  }
  return [...steps];
}

/** The step whose report is due next: this one, or the last of its straight run. */
export const nextReported = (plan: RunPlan, step: RunStep): RunStep => straightRunFrom(plan, step).at(-1) ?? step;

/** The current steps, and the later ones that the agent may reach without a report. */
export const reportableSteps = (run: PlannedRun): RunStep[] =>
  currentSteps(run).flatMap((step) => straightRunFrom(run.plan, step));

export const canReportNow = (run: PlannedRun, step: RunStep): boolean =>
  run.record.current.includes(step.id) || reportableSteps(run).includes(step);

/** The steps before `step` that need no report of their own, and that its report counts as done. */
export function unreportedStepsBefore(run: PlannedRun, step: RunStep): RunStep[] {
  if (run.record.current.includes(step.id)) return [];
  for (const current of currentSteps(run)) {
    const steps = straightRunFrom(run.plan, current);
    const index = steps.indexOf(step);
    if (index >= 0) return steps.slice(0, index);
  }
  return [];
}

/** The ids of the steps that the agent may have reached, although they are not current. */
export function stepsAheadOfReport(run: PlannedRun): string[] | undefined {
  const steps = currentSteps(run).flatMap((step) => straightRunFrom(run.plan, step).slice(1));
  return steps.length > 0 ? steps.map(({ id }) => id) : undefined;
}

// A group is open from when the first path enters it until the last one leaves. Its hooks fire at those two moments.
import { workflowCallsAroundAny } from './calls.ts';
import type { RunStep } from './plan.ts';
import { activeStepIds, type RunDraft, stepsOf } from './run.ts';
import { hooksOn } from './steps.ts';
import { stepsAheadOfReport } from './straight-runs.ts';
import { NO_TASKS, type Task } from './tasks.ts';

/** The open groups that have no active step, no call around one, and no step that the agent may have reached since. */
export function finishedGroups(run: RunDraft): string[] {
  const { openGroups } = run.progress;
  if (openGroups.length === 0) return [];
  const active = activeStepIds(run);
  const ahead = stepsAheadOfReport(run) ?? [];
  const steps = [...stepsOf(run.plan, [...active, ...ahead]), ...workflowCallsAroundAny(run, active)];
  const activeGroups = new Set(steps.map(({ group }) => group));
  return openGroups.filter((group) => !activeGroups.has(group));
}

/** Opens the step's group if it is not open yet, and returns the tasks that fire the hooks before it. */
export function openGroupOf(run: RunDraft, { group }: RunStep): readonly Task[] {
  const { progress } = run;
  if (group === undefined || progress.openGroups.includes(group)) return NO_TASKS;
  progress.openGroups = [...progress.openGroups, group];
  return hooksOn(run, 'beforeStep', group);
}

/** Closes a group, and returns the tasks that fire the hooks after it. */
export function closeGroup(run: RunDraft, group: string): readonly Task[] {
  run.progress.openGroups = run.progress.openGroups.filter((other) => other !== group);
  return hooksOn(run, 'afterStep', group);
}

/**
 * Closes the group that the agent has left since it began the step `first`, and opens that of the reported step. No hook
 * is missed, because the plan asks for a report wherever one fires.
 */
export function moveBetweenGroups(run: RunDraft, first: RunStep, reported: RunStep): void {
  if (first.group === reported.group) return;
  const leftGroup = finishedGroups(run).find((group) => group === first.group);
  if (leftGroup !== undefined) closeGroup(run, leftGroup);
  openGroupOf(run, reported);
}

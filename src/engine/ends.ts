// An end that fails the run, and the way back from it when the run is resumed.

import { type ItemSnapshot, restoreItem, snapshotOfItem } from './item-snapshots.ts';
import type { RunExit, RunStep } from './plan.ts';
import { hasFailurePath } from './plan.ts';
import { endRunAt, type RunDraft, stepOf } from './run.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { fillText, lookupIn } from './variables.ts';

const decisionSnapshotName = (stepId: string): string => `bookmark-${stepId}`;
export const isDecisionSnapshotName = (name: string): boolean => name.startsWith('bookmark-');

/** A command or any other step with a failure path also decides where the run goes. */
function isDecision(step: RunStep): boolean {
  return (step.exits.length > 1 && !step.forEach) || hasFailurePath(step);
}

/** Records which decision led to the exit's targets, so that a run that fails at an end can resume from there. */
export function recordDecision(run: RunDraft, step: RunStep, exit: RunExit): void {
  const { plan, progress } = run;
  const hasFailingEnd = plan.steps.some(({ fails }) => fails);
  if (!hasFailingEnd) return;
  // A step that decides nothing passes on the decision that led to it.
  const decision = isDecision(step) ? step.id : progress.decidedBy?.[step.id];
  if (decision === undefined) return;
  // A decision about one item does not lead to the next item, or past the for-each.
  const onwardTargets = exit.to.filter((target) => !isForEachAround(stepOf(plan, target.step), step));
  progress.decidedBy = { ...progress.decidedBy };
  for (const target of onwardTargets) progress.decidedBy[target.step] = decision;
  if (decision === step.id) saveItemOfDecision(run, step);
}

const isForEachAround = (outer: RunStep | undefined, { id }: RunStep): boolean =>
  outer?.forEach?.body.includes(id) ?? false;

/** A for-each may move on before the run fails, so the decision's item is saved for the resumed run to return to. */
function saveItemOfDecision(run: RunDraft, decision: RunStep): void {
  const snapshot = snapshotOfItem(run, decision);
  if (snapshot) run.values = { ...run.values, [decisionSnapshotName(decision.id)]: snapshot };
}

/** The end's message, with its variables filled in and its secrets masked. */
export function reasonAtEnd(run: RunDraft, end: RunStep, message: string): string {
  const lookup = lookupIn(run);
  // The run fails anyway, and a missing value must not hide the author's reason.
  const filled = fillText(message, (variable) => lookup({ ...variable, optional: true })).trim();
  return run.environment.redact.text(filled || `The run reached the end "${end.title}".`);
}

/** Fails the run at an end. Returns the tasks with which a resumed run makes the last decision again. */
export function failAtEnd(run: RunDraft, end: RunStep, reason: string): readonly Task[] {
  const decision = run.progress.decidedBy?.[end.id];
  if (decision === undefined) {
    endRunAt(run, end.id, reason, { resumable: false });
    return NO_TASKS;
  }
  moveBackToDecision(run, end, decision);
  endRunAt(run, end.id, reason);
  return [{ do: 'advance' }];
}

/** Puts the run just before the decision, at the for-each item that it was made for, so that a resume begins there. */
function moveBackToDecision(run: RunDraft, end: RunStep, decisionId: string): void {
  const snapshot = run.values[decisionSnapshotName(decisionId)] as ItemSnapshot | undefined;
  if (snapshot) restoreItem(run, snapshot);
  run.progress.arrivals = [...run.progress.arrivals, { from: end.id, to: decisionId }];
}

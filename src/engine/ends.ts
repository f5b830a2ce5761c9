// An end that fails the run, and the way back from it when the run is resumed.

import { type Bookmark, bookmarkAt, restoreBookmark } from './bookmarks.ts';
import type { RunExit, RunStep } from './plan.ts';
import { hasFailurePath } from './plan.ts';
import { enclosingRound, endRunAt, type RunDraft, stepOf } from './run.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { fillText, lookupIn } from './variables.ts';

const bookmarkName = (stepId: string): string => `bookmark-${stepId}`;
export const isBookmarkName = (name: string): boolean => name.startsWith('bookmark-');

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
  const decidedBy = { ...progress.decidedBy };
  for (const target of exit.to) {
    // A decision about one item does not lead to the next item, or past the for-each.
    const endsItem = stepOf(plan, target.step)?.forEach?.body.includes(step.id);
    if (!endsItem) decidedBy[target.step] = decision;
  }
  progress.decidedBy = decidedBy;
  // The for-each may move on before the run fails, so the decision's item is saved for the resumed run to return to.
  const isDecidedHere = decision === step.id;
  if (isDecidedHere && enclosingRound(run, step.id)) {
    run.values = { ...run.values, [bookmarkName(step.id)]: bookmarkAt(run, step) };
  }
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
  const { progress } = run;
  const decision = progress.decidedBy?.[end.id];
  if (decision === undefined) {
    endRunAt(run, end.id, reason, { resumable: false });
    return NO_TASKS;
  }
  const bookmark = run.values[bookmarkName(decision)] as Bookmark | undefined;
  if (bookmark) restoreBookmark(run, bookmark);
  // A resumed run finds this arrival when it advances, and so begins at the decision.
  progress.arrivals = [...progress.arrivals, { from: end.id, to: decision }];
  endRunAt(run, end.id, reason);
  return [{ do: 'advance' }];
}

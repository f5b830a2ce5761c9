// A check's pass holds only for the files that it ran on. This keeps track of passes, and of which ones are stale.
import { patched } from '../workflow/values.ts';
import { currentItem } from './for-each.ts';
import { type ItemSnapshot, snapshotOfItem } from './item-snapshots.ts';
import { resultNamesOf } from './outcomes.ts';
import { isUndecided, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { type PlannedRun, type RunDraft, stepNumberOf, stepOf } from './run.ts';
import type { RunState } from './state.ts';
import { finishStep, unmarkStepCurrent } from './steps.ts';
import type { Task } from './tasks.ts';

/**
 * How many rechecks of one check may change files. Two checks that write files, such as reports with a time in them,
 * could otherwise make each other stale for ever. Two repeats let each of them see what the other wrote. If a check is
 * still stale after that, the run fails. A recheck that changes no file is not counted, and any work other than a check
 * starts the count again.
 */
const MAX_REPEATS = 2;

/** A command on one item. `item` is empty outside a for-each. */
export type CommandKey = Pick<Pass, 'step' | 'item' | 'check'>;

/** The part of a pass that may hold secrets, and so is stored among the run's values. */
export interface PassDetails {
  /** The command's environment, with its variables filled in. */
  env?: unknown;
  /** Stored runs have this name, so it is read through `itemWhenPassed`. */
  bookmark?: ItemSnapshot;
  /** The result of a Skill step that counts as an action. */
  result?: unknown;
}

/** The name of the value that holds a command's environment, with its variables filled in. */
export const commandEnvName = (stepId: string): string => `env-${stepId}`;

/** The name of the value that holds a pass's `PassDetails`. */
export function passDetailsName({ step, item, check }: CommandKey): string {
  const parts = check === undefined ? [step, item] : [step, item, check];
  return `pass-${JSON.stringify(parts)}`;
}

export const isPassDetailsName = (name: string): boolean => name.startsWith('pass-');

const isFor = (pass: Pass, { step, item, check }: CommandKey): boolean =>
  pass.step === step && pass.item === item && pass.check === check;

export const passOf = ({ progress }: PlannedRun, key: CommandKey): Pass | undefined =>
  progress.passes?.find((pass) => isFor(pass, key));

export const passDetailsOf = ({ values }: Pick<RunState, 'values'>, key: CommandKey): PassDetails =>
  values[passDetailsName(key)] ?? {};

/** The snapshot of the for-each item on which the command passed. Undefined if it is in no for-each. */
export const itemWhenPassed = (run: Pick<RunState, 'values'>, key: CommandKey): ItemSnapshot | undefined =>
  passDetailsOf(run, key).bookmark;

/** Returns the details with `change` applied to their for-each item's snapshot, if they have one. */
export function mapSnapshotOfPass(details: PassDetails, change: (snapshot: ItemSnapshot) => ItemSnapshot): PassDetails {
  const snapshot = details.bookmark;
  return { ...details, bookmark: snapshot && change(snapshot) };
}

/**
 * Whether the pass is of a required command whose author has not said if it is a check or an action. Such a pass is
 * marked as an action, so that it is never repeated. Unlike a real action it has a digest, so that it can go stale.
 */
export const isUndecidedPass = ({ isAction, files }: Pass): boolean => isAction === true && files !== undefined;

/** An action's pass holds whatever the files are. A command that may be a check can go stale like one. */
export const canGoStale = (pass: Pass): boolean => !pass.isAction || isUndecidedPass(pass);

export function storePass({ progress }: RunDraft, pass: Pass): void {
  const passes = progress.passes ?? [];
  const isKnown = passes.some((other) => isFor(other, pass));
  progress.passes = isKnown ? passes.map((other) => (isFor(other, pass) ? pass : other)) : [...passes, pass];
}

/** Stores the pass of a check. `before` is the digest of the files when the check became due. */
function storeCheckPass(run: RunDraft, key: CommandKey, before: string | undefined): void {
  // If files changed while it ran, nothing says which of them it saw. A check's pass with no digest is always stale.
  const didFilesChange = before !== run.environment.files?.();
  storePass(run, { ...key, files: didFilesChange ? undefined : before });
}

function storeActionPass(run: RunDraft, step: RunStep, key: CommandKey): void {
  run.progress.hasActed = true;
  const pass = { ...key, isAction: true };
  // A command that its author has not marked as an action may be a check, so it gets a digest by which it can go stale.
  const mayBeCheck = isUndecided(step);
  storePass(run, mayBeCheck ? { ...pass, files: run.environment.files?.() } : pass);
}

/**
 * Records that a check or an action has passed, on this for-each item. `before` is the digest of the files when the
 * command became due.
 */
export function recordPass(run: RunDraft, step: RunStep, item: string, before: string | undefined): void {
  // Without digests no pass goes stale, so none needs to be kept.
  if (!run.environment.files) return;
  const key = { step: step.id, item };
  if (step.command?.recheck) storeCheckPass(run, key, before);
  else storeActionPass(run, step, key);
  storeEnvAndItem(run, step, key, run.values[commandEnvName(step.id)]);
}

/** Keeps a passed command's environment and a snapshot of its for-each item, so that it can run again as it did. */
export function storeEnvAndItem(run: RunDraft, step: RunStep, key: CommandKey, env: unknown): void {
  const snapshot = snapshotOfItem(run, step);
  if (!env && !snapshot) return;
  // A failed recheck sends the run back to this item alone, so the snapshot lists no later items as left to do.
  const thisItemOnly = snapshot && { ...snapshot, rounds: snapshot.rounds.map((round) => ({ ...round, left: [] })) };
  run.values = { ...run.values, [passDetailsName(key)]: { env, bookmark: thisItemOnly } };
}

/** Records that a recheck has passed. `before` is the digest of the files when the recheck became due. */
export function recordRepeatedPass(run: RunDraft, key: CommandKey, before: string | undefined): void {
  const { called: calledCheck, files: earlierDigest, writesFiles, repeats = 0 } = passOf(run, key) ?? {};
  const after = run.environment.files?.();
  const pass = { ...key, called: calledCheck };
  if (before === after) {
    storePass(run, { ...pass, files: after, repeats });
    return;
  }
  // Only a recheck that changes files can make another check stale, so only such a one counts towards `MAX_REPEATS`.
  const countedPass = { ...pass, repeats: repeats + 1 };
  // A pass has no digest if files changed while its check ran.
  const changedFilesLastTimeToo = earlierDigest === undefined || writesFiles;
  if (changedFilesLastTimeToo) {
    // The check probably writes those files itself, so its pass counts as fresh.
    storePass(run, { ...countedPass, files: after, writesFiles: true });
  } else {
    // Something else may have changed them, so the pass gets no digest and stays stale.
    storePass(run, countedPass);
  }
}

/** Removes the digest from the pass of a check that has just failed, so that it is stale whatever the files are. */
export function markPassStale(run: RunDraft, key: CommandKey): void {
  const { called, tookFailurePath, isEdited } = passOf(run, key) ?? {};
  storePass(run, { ...key, called, tookFailurePath, isEdited });
}

export function forgetPass(run: RunDraft, key: CommandKey): void {
  if (!passOf(run, key)) return;
  run.progress.passes = run.progress.passes?.filter((pass) => !isFor(pass, key));
  run.values = patched(run.values, { [passDetailsName(key)]: undefined });
}

/**
 * The checks that passed on other files than the present ones, the earliest first. After them come the commands whose
 * author has not said if they are checks or actions. Those are never run again, so a stale one can only fail the run.
 */
export function staleChecks({ progress, environment }: RunDraft): Pass[] {
  const { passes = [] } = progress;
  const stale = passes.filter((pass) => canGoStale(pass) && pass.files !== environment.files?.());
  const checks = stale.filter((pass) => !isUndecidedPass(pass));
  return [...checks, ...stale.filter(isUndecidedPass)];
}

/**
 * Marks or unmarks all passes of a Skill step. The mark says that a failed recheck has sent the run down that step's
 * failure path. If a marked check fails another recheck, the run fails instead of taking that path again.
 */
export function setFailurePathTaken(
  { progress }: RunDraft,
  { step, item }: CommandKey,
  { isTaken }: { isTaken: boolean },
): void {
  progress.passes = progress.passes?.map((pass) => {
    const isOfStep = pass.step === step && pass.item === item;
    return isOfStep ? { ...pass, tookFailurePath: isTaken || undefined } : pass;
  });
}

export function describeCheck({ plan }: PlannedRun, { step, called }: Pass): string {
  return called ? `"${called.title}" of /${called.skill}` : `"${stepOf(plan, step)?.title}"`;
}

/** Says why a stale check cannot run again, if it cannot. */
export function recheckRefusal(run: RunDraft, pass: Pass): string | undefined {
  if (isUndecidedPass(pass)) {
    const cause = `Files have changed since ${describeCheck(run, pass)} passed, and it was not run again, because it may be an action such as a deploy.`;
    return `${cause} Set "recheck" on that step, to true for a check or false for an action, and export its workflow.`;
  }
  if ((pass.repeats ?? 0) >= MAX_REPEATS) {
    const cause = `${describeCheck(run, pass)} and another check change files on every run, so they cannot both pass on the final files.`;
    return `${cause} Have git ignore what they write, or have them write it outside the project.`;
  }
  return undefined;
}

/** Drops a recheck that was due when the run stopped. The run orders it again if it still is a stale check. */
export function dropRecheck(run: RunDraft, step: RunStep): readonly Task[] {
  run.progress.rechecking = undefined;
  unmarkStepCurrent(run, step);
  return [{ do: 'advance' }];
}

/** Restarts the count towards `MAX_REPEATS`. Call it when something other than a check may have changed files. */
export function resetRecheckCounts({ progress }: RunDraft): void {
  if (!progress.passes?.some(({ repeats }) => repeats)) return;
  progress.passes = progress.passes.map((pass) => (pass.repeats ? { ...pass, repeats: undefined } : pass));
}

/**
 * Marks the actions among these steps that have already run, so that the run skips them the next time. A failed recheck
 * sends the run over the same steps again, and a deploy among them must not be repeated.
 */
export function protectActions({ progress }: RunDraft, stepIds: Set<string>): void {
  const isProtected = (pass: Pass): boolean => pass.isAction === true && !pass.called && stepIds.has(pass.step);
  progress.passes = progress.passes?.map((pass) => (isProtected(pass) ? { ...pass, skipsNext: true } : pass));
}

/** Whether the step is an action that has already run for the current item, and that `protectActions` has marked. */
export function willSkipAction(run: RunDraft, step: RunStep): boolean {
  const skipped = run.progress.passes?.filter((pass) => pass.step === step.id && pass.skipsNext) ?? [];
  return skipped.some(({ item }) => item === currentItem(run, step));
}

/** Whether a required command before this step has failed, and has not passed since. */
function followsFailedRequiredCommand({ plan, progress }: RunDraft, { id }: RunStep): boolean {
  return progress.unpassed?.some(({ step }) => stepNumberOf(plan, step) < stepNumberOf(plan, id)) ?? false;
}

/**
 * Removes the mark by which an action is skipped. It stays if an earlier required command has yet to pass, because the
 * run will go back to that command and then come here again.
 */
function clearSkipMark(run: RunDraft, step: RunStep, key: CommandKey): void {
  const willComeAgain = followsFailedRequiredCommand(run, step);
  storePass(run, { ...key, ...passOf(run, key), skipsNext: willComeAgain || undefined });
}

/** A for-each clears its steps' results for each item. This puts back those that the step had when it passed. */
function restoreResultsInForEach(run: RunDraft, step: RunStep, key: CommandKey): void {
  const snapshot = itemWhenPassed(run, key);
  if (!snapshot) return;
  const results = resultNamesOf(step).map((name) => [name, snapshot.values[name]]);
  run.values = { ...run.values, ...Object.fromEntries(results) };
}

/** Keeps a copy of a Skill step's result. If a called check fails later, its error replaces the step's own value. */
export function saveResultForSkipping(run: RunDraft, key: CommandKey, result: unknown): void {
  run.values = patched(run.values, { [passDetailsName(key)]: { result } });
}

/** The result that an action had when it passed. A Skill step's comes from `saveResultForSkipping`. */
function earlierResultOf(run: RunDraft, step: RunStep, key: CommandKey): unknown {
  return step.skill ? passDetailsOf(run, key).result : run.values[`steps.${step.name}`];
}

/** Finishes an action, or a Skill step that ran one, with its earlier result and without running it again. */
export function skipAction(run: RunDraft, step: RunStep): readonly Task[] {
  const key = { step: step.id, item: currentItem(run, step) };
  clearSkipMark(run, step, key);
  restoreResultsInForEach(run, step, key);
  // Failed rechecks may send the run down a Skill step's failure path once per visit. This skip is a new visit.
  if (step.skill) setFailurePathTaken(run, key, { isTaken: false });
  const value = earlierResultOf(run, step, key);
  const reason = 'It is an action that has already run, on the files as they were before the latest fix.';
  return finishStep(run, step, step.exits[0], { by: 'runsheet', notRepeated: true, reason, value });
}

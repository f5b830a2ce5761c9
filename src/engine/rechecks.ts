// A check's pass holds only for the files that it ran on. This keeps track of passes, and of which ones are stale.
import { patched } from '../workflow/values.ts';
import { type Bookmark, bookmarkAt } from './bookmarks.ts';
import { currentItem } from './for-each.ts';
import { resultNamesOf } from './outcomes.ts';
import { isUndecided, type RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import { type PlannedRun, type RunDraft, stepNumberOf, stepOf } from './run.ts';
import type { RunState } from './state.ts';
import { finishStep, unmarkStepCurrent } from './steps.ts';
import type { Task } from './tasks.ts';

/**
 * Checks that write files, such as reports with a time in them, could make each other stale for ever. Two repeats let
 * each of them see what the others wrote. A repeat that changes nothing does not count, so a check that only reads
 * always sees the final files. If a check is stale after that, the run fails. Any other work starts the count again.
 */
const MAX_REPEATS = 2;

/** A command on one item. `item` is empty outside a for-each. */
export type CommandKey = Pick<Pass, 'step' | 'item' | 'check'>;

/** What is needed to run a command again as it ran before. */
interface CommandContext {
  env?: unknown;
  bookmark?: Bookmark;
  /** The result of a Skill step that counts as an action. */
  result?: unknown;
}

export function contextName({ step, item, check }: CommandKey): string {
  const parts = check === undefined ? [step, item] : [step, item, check];
  return `pass-${JSON.stringify(parts)}`;
}

const isFor = (pass: Pass, { step, item, check }: CommandKey): boolean =>
  pass.step === step && pass.item === item && pass.check === check;

export const passOf = ({ progress }: PlannedRun, key: CommandKey): Pass | undefined =>
  progress.passes?.find((pass) => isFor(pass, key));

export const contextOf = ({ values }: Pick<RunState, 'values'>, key: CommandKey): CommandContext =>
  values[contextName(key)] ?? {};

/** Only its author can say whether such a command is a check, so it is not repeated. A true action has no digest. */
export const isUndecidedPass = ({ isAction, files }: Pass): boolean => isAction === true && files !== undefined;

export function storePass({ progress }: RunDraft, pass: Pass): void {
  const passes = progress.passes ?? [];
  const isKnown = passes.some((other) => isFor(other, pass));
  progress.passes = isKnown ? passes.map((other) => (isFor(other, pass) ? pass : other)) : [...passes, pass];
}

/** Records that a check or an action has passed. `before` is the digest of the files when the command became due. */
export function recordPass(run: RunDraft, step: RunStep, item: string, before: string | undefined): void {
  const { files } = run.environment;
  if (!files) return;
  const key = { step: step.id, item };
  if (step.command?.recheck) {
    // If files changed while it ran, nothing says which of them it saw.
    storePass(run, { ...key, files: before === files() ? before : undefined });
  } else {
    run.progress.hasActed = true;
    storePass(run, { ...key, isAction: true, files: isUndecided(step) ? files() : undefined });
  }
  storeContext(run, step, key, run.values[`env-${step.id}`]);
}

/** Keeps a passed command's environment and its place in a for-each, so that it can run again in the same way. */
export function storeContext(run: RunDraft, step: RunStep, key: CommandKey, env: unknown): void {
  const bookmark = bookmarkAt(run, step);
  // The other items are done by the time that the run returns to this one.
  const rounds = bookmark?.rounds.map((round) => ({ ...round, left: [] }));
  const context = { env, bookmark: bookmark && { ...bookmark, rounds } };
  if (env || bookmark) run.values = { ...run.values, [contextName(key)]: context };
}

/**
 * Records that a recheck has passed. If files change during two runs in a row, the check is assumed to write them
 * itself.
 */
export function recordRepeatedPass(run: RunDraft, key: CommandKey, before: string | undefined): void {
  const earlier = passOf(run, key);
  const after = run.environment.files?.();
  const changedFilesLastTime = earlier?.files === undefined || earlier.writesFiles;
  const pass = { ...key, called: earlier?.called };
  const repeats = earlier?.repeats ?? 0;
  if (before === after) {
    storePass(run, { ...pass, files: after, repeats });
  } else if (changedFilesLastTime) {
    storePass(run, { ...pass, files: after, writesFiles: true, repeats: repeats + 1 });
  } else {
    // Something else may have changed the files, so the pass gets no digest and stays stale.
    storePass(run, { ...pass, repeats: repeats + 1 });
  }
}

/** Keeps a check stale whatever the files are, because it has just failed. */
export function markPassStale(run: RunDraft, key: CommandKey): void {
  const { called, tookFailurePath } = passOf(run, key) ?? {};
  storePass(run, { ...key, called, tookFailurePath });
}

export function forgetPass(run: RunDraft, key: CommandKey): void {
  if (!passOf(run, key)) return;
  run.progress.passes = run.progress.passes?.filter((pass) => !isFor(pass, key));
  run.values = patched(run.values, { [contextName(key)]: undefined });
}

/**
 * The checks that passed on other files than the present ones, the earliest first. Undecided commands come last, since
 * a stale one can only fail the run.
 */
export function staleChecks({ progress, environment }: RunDraft): Pass[] {
  const { passes = [] } = progress;
  const checks = passes.filter(({ isAction }) => !isAction);
  const undecided = passes.filter(isUndecidedPass);
  return [...checks, ...undecided].filter(({ files }) => files !== environment.files?.());
}

/**
 * Sets or clears the mark that a recheck has taken a Skill step's failure path. That path need not run the skill again,
 * so its checks stay due. If one fails while it is marked, the run fails.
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

/** Applies what the author has chosen since the commands passed: which of them are checks, and which are actions. */
export function applyRecheckChoices(run: RunDraft): void {
  for (const pass of run.progress.passes ?? []) {
    const { called } = pass;
    const plan = called ? run.environment.trackedSkill?.(called.skill)?.plan : run.plan;
    const command = plan && stepOf(plan, called?.step ?? pass.step)?.command;
    const hasBecomeCheck = command?.recheck && pass.isAction;
    const isActionNow = command?.recheck === false;
    if (hasBecomeCheck) {
      storePass(run, { ...pass, called: called && { ...called, command }, isAction: undefined, skipsNext: undefined });
    } else if (isActionNow) {
      storePass(run, { ...pass, isAction: true, files: undefined });
    }
  }
}

/** Drops a recheck that was due when the run stopped. The run orders it again if it still is a stale check. */
export function dropRecheck(run: RunDraft, step: RunStep): Task[] {
  run.progress.rechecking = undefined;
  unmarkStepCurrent(run, step);
  return [{ do: 'advance' }];
}

/** To be called whenever something other than a check may have changed files. */
export function resetRepeats({ progress }: RunDraft): void {
  if (!progress.passes?.some(({ repeats }) => repeats)) return;
  progress.passes = progress.passes.map((pass) => (pass.repeats ? { ...pass, repeats: undefined } : pass));
}

/** A failed recheck sends the run along its path again. The actions that it has done must not be repeated on the way. */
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
function followsUnpassed({ plan, progress }: RunDraft, { id }: RunStep): boolean {
  return progress.unpassed?.some(({ step }) => stepNumberOf(plan, step) < stepNumberOf(plan, id)) ?? false;
}

/**
 * Passes over an action once, with its earlier result. If a failure path has led around the check, the run has yet to
 * return from that check, and passes over the action then too.
 */
export function skipAction(run: RunDraft, step: RunStep): Task[] {
  const key = { step: step.id, item: currentItem(run, step) };
  const pass = { ...key, ...passOf(run, key) };
  const skipsAgain = followsUnpassed(run, step);
  storePass(run, { ...pass, skipsNext: skipsAgain || undefined });
  const { bookmark, result } = contextOf(run, key);
  if (bookmark) {
    const results = resultNamesOf(step).map((name) => [name, bookmark.values[name]]);
    run.values = { ...run.values, ...Object.fromEntries(results) };
  }
  // The run is back at the Skill step, so its checks may send it down the failure path once more.
  if (step.skill) setFailurePathTaken(run, key, { isTaken: false });
  const value = step.skill ? result : run.values[`steps.${step.name}`];
  const reason = 'It is an action that has already run, on the files as they were before the latest fix.';
  return finishStep(run, step, step.exits[0], { by: 'runsheet', notRepeated: true, reason, value });
}

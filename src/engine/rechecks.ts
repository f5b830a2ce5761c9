// A check's pass holds only for the files that it ran on. This keeps track of passes, and of which ones are stale.
import { patched } from '../workflow/values.ts';
import { type Bookmark, bookmarkAt, resultNamesOf } from './bookmarks.ts';
import { isUndecided, type RunStep } from './plan.ts';
import { type PlannedRun, type RunDraft, stepOf } from './run.ts';
import type { Pass } from './state.ts';
import { addToHistory } from './steps.ts';

/**
 * Checks that write files, such as reports with a time in them, could make each other stale for ever. Two repeats let
 * each of them see what the others wrote. A repeat that changes nothing does not count, so a check that only reads
 * always sees the final files. Any other work starts the count again.
 */
const MAX_REPEATS = 2;

/** A command on one item. `item` is empty outside a for-each. */
export type CommandKey = Pick<Pass, 'step' | 'item'>;

/** What is needed to run a command again as it ran before. */
interface CommandContext {
  env?: unknown;
  bookmark?: Bookmark;
}

const contextName = ({ step, item }: CommandKey): string => `pass-${JSON.stringify([step, item])}`;

const isFor = (pass: Pass, { step, item }: CommandKey): boolean => pass.step === step && pass.item === item;

const passOf = ({ progress }: PlannedRun, key: CommandKey): Pass | undefined =>
  progress.passes?.find((pass) => isFor(pass, key));

export const contextOf = ({ values }: PlannedRun, key: CommandKey): CommandContext => values[contextName(key)] ?? {};

function storePass({ progress }: RunDraft, pass: Pass): void {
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
    storePass(run, { ...key, isAction: true, files: isUndecided(step) ? files() : undefined });
  }
  const bookmark = bookmarkAt(run, step);
  // The other items are done by the time that the run returns to this one.
  const rounds = bookmark?.rounds.map((round) => ({ ...round, left: [] }));
  const setting = { env: run.values[`env-${step.id}`], bookmark: bookmark && { ...bookmark, rounds } };
  if (setting.env || bookmark) run.values = { ...run.values, [contextName(key)]: setting };
}

/**
 * Records that a recheck has passed. If files change during two runs in a row, the check is assumed to write them
 * itself.
 */
export function recordRepeatedPass(run: RunDraft, key: CommandKey, before: string | undefined): void {
  const earlier = passOf(run, key);
  const after = run.environment.files?.();
  const changedFilesLastTime = earlier?.files === undefined || earlier.writesFiles;
  const writesFiles = (before !== after && changedFilesLastTime) || undefined;
  const files = before === after || writesFiles ? after : undefined;
  const repeats = (earlier?.repeats ?? 0) + (before === after ? 0 : 1);
  storePass(run, { ...key, files, writesFiles, repeats });
}

/** Notes on which files the checks of a called workflow passed. Only the agent could run that workflow again. */
export function recordSkillPass(run: RunDraft, step: RunStep, files: string): void {
  storePass(run, { step: step.id, item: '', isAction: true, files });
}

/** Keeps a check stale whatever the files are, because it has just failed. */
export const markPassStale = (run: RunDraft, { step, item }: CommandKey): void => storePass(run, { step, item });

export function forgetPass(run: RunDraft, key: CommandKey): void {
  if (!passOf(run, key)) return;
  run.progress.passes = run.progress.passes?.filter((pass) => !isFor(pass, key));
  run.values = patched(run.values, { [contextName(key)]: undefined });
}

/** The checks that passed on other files than the present ones, the earliest first. */
export function staleChecks({ progress, environment }: RunDraft): Pass[] {
  const checks = progress.passes?.filter(({ isAction, repeats = 0 }) => !isAction && repeats < MAX_REPEATS) ?? [];
  return checks.filter(({ files }) => files !== environment.files?.());
}

function whyNotRepeated(step: RunStep): string {
  if (step.skill) {
    return `Files have changed since /${step.skill} completed, and its checks were not run again, so they may no longer pass.`;
  }
  if (isUndecided(step)) {
    return 'Files have changed since it passed, and it was not run again, so it may no longer pass. To have it run again, set "recheck": true on this step and export the workflow.';
  }
  return 'Other checks have changed files since it passed, and it was not run again, because it changes files on every run too. Have git ignore what the checks write.';
}

/** As a run completes, history gets an entry for each step whose pass is stale and stays so. */
export function reportStalePasses(run: RunDraft): void {
  const { plan, progress, environment } = run;
  const reported = new Set<RunStep>();
  for (const pass of progress.passes ?? []) {
    const step = stepOf(plan, pass.step);
    if (!step || step.command?.recheck === false || reported.has(step)) continue;
    progress.checkedFiles = environment.files?.();
    if (pass.files === progress.checkedFiles) continue;
    reported.add(step);
    addToHistory(run, step, { by: 'runsheet', recheck: true, skipped: true, reason: whyNotRepeated(step) });
  }
}

/** To be called whenever something other than a check may have changed files. */
export function resetRepeats({ progress }: RunDraft): void {
  if (!progress.passes?.some(({ repeats }) => repeats)) return;
  progress.passes = progress.passes.map((pass) => (pass.repeats ? { ...pass, repeats: undefined } : pass));
}

/** A failed recheck sends the run along its path again. The actions that it has done must not be repeated on the way. */
export function protectActions({ progress }: RunDraft, stepIds: Set<string>): void {
  const isProtected = (pass: Pass): boolean => pass.isAction === true && stepIds.has(pass.step);
  progress.passes = progress.passes?.map((pass) => (isProtected(pass) ? { ...pass, skipsNext: true } : pass));
}

export const willSkipAction = (run: RunDraft, key: CommandKey): boolean => passOf(run, key)?.skipsNext === true;

/** Returns true, once, for an action that is not to be repeated. Its earlier result is then in place. */
export function skipsAction(run: RunDraft, step: RunStep, item: string): boolean {
  const pass = passOf(run, { step: step.id, item });
  if (!pass?.skipsNext) return false;
  storePass(run, { ...pass, skipsNext: undefined });
  const { bookmark } = contextOf(run, pass);
  if (bookmark) {
    const results = resultNamesOf(step).map((name) => [name, bookmark.values[name]]);
    run.values = { ...run.values, ...Object.fromEntries(results) };
  }
  return true;
}

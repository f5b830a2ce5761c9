// A check's pass holds only for the files that it ran on. This keeps track of passes, and of which ones are stale.
import { patched } from '../workflow/values.ts';
import { type Bookmark, bookmarkAt, resultNamesOf } from './bookmarks.ts';
import type { RunStep } from './plan.ts';
import type { PlannedRun, RunDraft } from './run.ts';
import type { Pass } from './state.ts';

/**
 * Checks that write files, such as reports with a time in them, could make each other stale for ever. Two repeats let
 * each of them see what the others wrote. Any other work starts the count again.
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

/** Notes that a check or an action has passed on the run's own path. `before` are the files as its order found them. */
export function recordPass(run: RunDraft, step: RunStep, item: string, before: string | undefined): void {
  const { files } = run.environment;
  const isCheck = step.command?.recheck;
  if (!files || isCheck === undefined) return;
  const key = { step: step.id, item };
  // If files changed while it ran, nothing says which of them it saw.
  storePass(run, isCheck ? { ...key, files: before === files() ? before : undefined } : { ...key, isAction: true });
  const bookmark = bookmarkAt(run, step);
  // The other items are done by the time that the run returns to this one.
  const rounds = bookmark?.rounds.map((round) => ({ ...round, left: [] }));
  const setting = { env: run.values[`env-${step.id}`], bookmark: bookmark && { ...bookmark, rounds } };
  if (setting.env || bookmark) run.values = { ...run.values, [contextName(key)]: setting };
}

/** Notes that a check has passed again. One that changes files twice in a row is taken to write them itself. */
export function recordRepeatedPass(run: RunDraft, key: CommandKey, before: string | undefined): void {
  const earlier = passOf(run, key);
  const after = run.environment.files?.();
  const changedFilesLastTime = earlier?.files === undefined || earlier.writesFiles;
  const writesFiles = (before !== after && changedFilesLastTime) || undefined;
  const files = before === after || writesFiles ? after : undefined;
  storePass(run, { ...key, files, writesFiles, repeats: (earlier?.repeats ?? 0) + 1 });
}

/** Keeps a check stale whatever the files are, because it has just failed. */
export const markPassStale = (run: RunDraft, { step, item }: CommandKey): void => storePass(run, { step, item });

export function forgetPass(run: RunDraft, key: CommandKey): void {
  if (!passOf(run, key)) return;
  run.progress.passes = run.progress.passes?.filter((pass) => !isFor(pass, key));
  run.values = patched(run.values, { [contextName(key)]: undefined });
}

/** The earliest check that passed on other files than the present ones. */
export function firstStalePass({ progress, environment }: RunDraft): Pass | undefined {
  const checks = progress.passes?.filter(({ isAction, repeats = 0 }) => !isAction && repeats < MAX_REPEATS);
  return checks?.find(({ files }) => files !== environment.files?.());
}

/** To be called whenever something other than a check may have changed files. */
export function resetRepeats({ progress }: RunDraft): void {
  if (!progress.passes?.some(({ repeats }) => repeats)) return;
  progress.passes = progress.passes.map((pass) => (pass.repeats ? { ...pass, repeats: undefined } : pass));
}

/** A failed recheck sends the run along its path again. The actions that it has done must not be repeated on the way. */
export function protectActions({ progress }: RunDraft): void {
  progress.passes = progress.passes?.map((pass) => (pass.isAction ? { ...pass, skipsNext: true } : pass));
}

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

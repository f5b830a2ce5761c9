import { messageOf } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';
import { canLeaveActions, leaveActions } from './actions.ts';
import { restoreBookmark } from './bookmarks.ts';
import { withCalledCheck } from './called-skills.ts';
import type { CommandOutcome } from './events.ts';
import { currentItem, isWithinItem, itemName, itemNames, redoItems } from './for-each.ts';
import type { RunCommand, RunStep } from './plan.ts';
import {
  type CommandKey,
  contextOf,
  describeCheck,
  forgetPass,
  markPassStale,
  passOf,
  recheckRefusal,
  recordPass,
  recordRepeatedPass,
  resetRepeats,
  setFailurePathTaken,
} from './rechecks.ts';
import { parseResult } from './results.ts';
import { canContinueAfterFailure, endRunAt, itemPosition, type PlannedRun, type RunDraft, stepOf } from './run.ts';
import type { Pass, Task } from './state.ts';
import { addToHistory, failRunAt, failStep, finishStep, markStepCurrent, type StepResult } from './steps.ts';
import { fillText, lookupIn } from './variables.ts';

/** A command that is due. The caller runs it and sends `commandEnded`, which may be much later. */
export interface CommandOrder extends RunCommand {
  /** Unique within the run. */
  number: number;
  step: RunStep;
  /** With its variables filled in. */
  env: Record<string, string>;
}

/** Returns the commands that the run is waiting for. */
export function dueCommands(run: PlannedRun): CommandOrder[] {
  const { plan, record, progress, values } = run;
  if (!isLive(record)) return [];
  const orders: CommandOrder[] = [];
  for (const { step: id, command: number } of progress.begun ?? []) {
    const planned = stepOf(plan, id);
    const step = planned && withCalledCheck(run, planned);
    if (!step?.command || number === undefined) continue;
    const env = (values[`env-${id}`] ?? {}) as Record<string, string>;
    orders.push({ ...step.command, number, step, env });
  }
  return orders;
}

/** Fills in the command's environment and marks it as due. A variable with no value fails the run. */
export function orderCommand(run: RunDraft, step: RunStep, { env = {} }: RunCommand): Task[] {
  const lookup = lookupIn(run);
  try {
    const filled = Object.entries(env).map(([name, text]) => [name, fillText(text, lookup)]);
    if (filled.length > 0) run.values = { ...run.values, [`env-${step.id}`]: Object.fromEntries(filled) };
  } catch (error) {
    return failRunAt(run, step, { by: 'runsheet', reason: messageOf(error) });
  }
  return markCommandDue(run, step);
}

/** Orders a check again, with the values that it passed with. If it may not run again, the run fails. */
export function orderRecheck(run: RunDraft, pass: Pass): Task[] | undefined {
  const step = stepOf(run.plan, pass.step);
  if (!step) return undefined;
  const refusal = recheckRefusal(run, pass);
  if (refusal) {
    endRunAt(run, pass.step, refusal);
    return [{ do: 'advance' }];
  }
  const { env } = contextOf(run, pass);
  if (env) run.values = { ...run.values, [`env-${step.id}`]: env };
  run.progress.rechecking = { step: pass.step, item: pass.item, check: pass.check };
  return markCommandDue(run, withCalledCheck(run, step));
}

/** Makes a command current, under the next order number. No task follows, because the run waits for its outcome. */
export function markCommandDue(run: RunDraft, step: RunStep): [] {
  const { progress, environment } = run;
  // A check's pass holds only for the project's files as they are now, before it runs.
  const files = step.command?.recheck ? environment.files?.() : undefined;
  if (files !== undefined) progress.filesAtOrder = { ...progress.filesAtOrder, [step.id]: files };
  progress.commands = (progress.commands ?? 0) + 1;
  return markStepCurrent(run, step, progress.commands);
}

/** The result has a `reason` only if the command has failed. */
function commandResultOf(step: RunStep, { exitCode, error, ...streams }: CommandOutcome): StepResult {
  const [stdout, stderr] = [streams.stdout.trimEnd(), streams.stderr.trimEnd()];
  const output = [stdout, stderr].filter(Boolean).join('\n');
  const ending: StepResult = { by: 'runsheet', exitCode, output, value: stdout };
  ending.reason = error ?? (exitCode === 0 ? undefined : `It exited with code ${exitCode}.`);
  try {
    if (step.outputs) ending.value = parseResult(step.outputs, stdout);
  } catch (mismatch) {
    ending.reason ??= `Its output does not match its result fields. ${messageOf(mismatch)}`;
  }
  return ending;
}

function storeErrorOutput(run: RunDraft, { name }: RunStep, { stderr, exitCode }: CommandOutcome): void {
  run.values = { ...run.values, [`steps.${name}.stderr`]: stderr.trimEnd(), [`steps.${name}.exitCode`]: exitCode };
}

/**
 * Ends a command, whose outcome alone chooses the next step. The outcome of a command that is no longer due is ignored.
 */
export function endCommand(run: RunDraft, number: number, outcome: CommandOutcome): Task[] {
  const { progress } = run;
  const step = dueCommands(run).find((order) => order.number === number)?.step;
  if (!step) return [];
  if (progress.rechecking?.step === step.id) return endRecheck(run, step, progress.rechecking, outcome);
  if (outcome.refusal) return failRunAt(run, step, { by: 'runsheet', reason: outcome.refusal });
  resetRepeats(run);
  const ending = commandResultOf(step, outcome);
  storeErrorOutput(run, step, outcome);
  progress.refusals = 0;
  if (ending.reason !== undefined) {
    recordFailure(run, step);
    return failStep(run, step, ending);
  }
  const tasks = finishStep(run, step, step.exits[0], ending);
  if (step.command?.required || step.command?.recheck === false) {
    const item = currentItem(run, step);
    // A pass clears an earlier failure only for the same item.
    progress.unpassed = progress.unpassed?.filter((one) => one.step !== step.id || one.item !== item);
    recordPass(run, step, item, progress.filesAtOrder?.[step.id]);
  }
  return tasks;
}

function recheckResultOf(run: RunDraft, step: RunStep, pass: Pass | undefined, outcome: CommandOutcome): StepResult {
  const result: StepResult = outcome.refusal
    ? { by: 'runsheet', reason: outcome.refusal }
    : commandResultOf(step, outcome);
  if (!pass?.called || result.reason === undefined) return result;
  // Later steps read the reason as the result of a failed Skill step.
  const reason = `The check ${describeCheck(run, pass)} no longer passes. ${result.reason}`;
  return { ...result, reason, value: reason };
}

/** A recheck that passes leaves the run where it is. One that fails takes the check's failure path. */
function endRecheck(run: RunDraft, step: RunStep, key: CommandKey, outcome: CommandOutcome): Task[] {
  const { progress } = run;
  const { bookmark } = contextOf(run, key);
  const round = bookmark?.rounds.at(-1);
  const pass = passOf(run, key);
  const result = recheckResultOf(run, step, pass, outcome);
  const ending: StepResult = { ...result, recheck: true, item: round && itemPosition(round) };
  progress.rechecking = undefined;
  progress.refusals = 0;
  if (ending.reason === undefined) {
    addToHistory(run, step, ending);
    recordRepeatedPass(run, key, progress.filesAtOrder?.[step.id]);
    return [{ do: 'advance' }];
  }
  // The for-each may have gone through another list since, and then there is no item to return to.
  const outerItem = itemName(run, bookmark?.rounds.slice(0, 1) ?? []);
  const canReturn = (!bookmark || isWithinItem(key.item, outerItem)) && canLeaveActions(run, step, key);
  if (outcome.refusal || !canContinueAfterFailure(run.plan, step) || !canReturn || pass?.tookFailurePath) {
    markPassStale(run, key);
    failRunAt(run, step, { ...ending, reason: `It ran again because files had changed. ${ending.reason}` });
    return [{ do: 'advance' }];
  }
  // If a for-each is under way, the run is at this check's item already.
  if (bookmark && !progress.rounds?.length) restoreBookmark(run, bookmark);
  if (pass?.called) {
    markPassStale(run, key);
    setFailurePathTaken(run, key, true);
  } else {
    storeErrorOutput(run, step, outcome);
    recordFailure(run, step);
  }
  leaveActions(run, step);
  resetRepeats(run);
  progress.endHooksFired = undefined;
  return failStep(run, step, ending);
}

function recordFailure(run: RunDraft, step: RunStep): void {
  if (!step.command?.required && step.command?.recheck !== false) return;
  const key = { step: step.id, item: currentItem(run, step) };
  forgetPass(run, key);
  if (!step.command.required) return;
  const others = run.progress.unpassed?.filter((one) => one.step !== key.step || one.item !== key.item) ?? [];
  run.progress.unpassed = [...others, key];
}

/** Fails a run that would complete although a required command has not passed. Returns the tasks for a retry. */
export function failIfRequiredCommandFailed(run: RunDraft): Task[] | undefined {
  const { unpassed = [] } = run.progress;
  const [first] = unpassed;
  if (!first) return undefined;

  const byOutermostStep = groupBy(unpassed, ({ step }) => outermostStepId(run, step));
  const tasks = [...byOutermostStep].map(([id, failures]) => retryTask(run, id, failures));
  const isResumable = !tasks.includes(undefined);
  const title = stepOf(run.plan, first.step)?.title;
  const onItem = first.item ? ` on item ${first.item}` : '';
  endRunAt(run, first.step, `The required command "${title}" failed${onItem}, and has not passed since.`, isResumable);
  return tasks.filter((task) => task !== undefined);
}

/** The id of the outermost for-each around a step, or else the step's own. */
function outermostStepId({ plan }: PlannedRun, id: string): string {
  return plan.steps.find(({ forEach }) => forEach?.body.includes(id))?.id ?? id;
}

/** Returns the task that repeats a failed command, or the failed items of the for-each around it. */
function retryTask(run: RunDraft, id: string, failures: CommandKey[]): Task | undefined {
  if (failures[0]?.step === id) return { do: 'begin', nodeId: id };
  const names = itemNames(run, id);
  const indexes = failures.map(({ item }) => names.findIndex((name) => isWithinItem(item, name)));
  // The for-each may have run on another list since, and then the item cannot be repeated.
  if (indexes.includes(-1)) return undefined;
  return redoItems(run, id, [...new Set(indexes)]);
}

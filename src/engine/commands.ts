import { messageOf } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { cancelWaitingActions, canGoBackToCheck } from './actions.ts';
import { withRecheckCommand } from './called-skills.ts';
import type { CommandOutcome } from './events.ts';
import { currentItem, isWithinItem, itemName } from './for-each.ts';
import { restoreItem } from './item-snapshots.ts';
import type { RunCommand, RunStep } from './plan.ts';
import type { Pass } from './progress.ts';
import {
  type CommandKey,
  commandEnvName,
  describeCheck,
  forgetPass,
  itemWhenPassed,
  markPassStale,
  passDetailsOf,
  passOf,
  recheckRefusal,
  recordPass,
  recordRepeatedPass,
  resetRecheckCounts,
  setFailurePathTaken,
} from './rechecks.ts';
import { parseResult } from './results.ts';
import { canContinueAfterFailure, endRunAt, itemPosition, type PlannedRun, type RunDraft, stepOf } from './run.ts';
import { addToHistory, failRunAt, failStep, finishStep, markStepCurrent, type StepResult } from './steps.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';
import { clearUnpassed, markUnpassed } from './unpassed.ts';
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
  for (const begun of progress.begun ?? []) {
    // Only a step that is due as a command has a number.
    const number = begun.command;
    const plannedStep = stepOf(plan, begun.step);
    if (number === undefined || !plannedStep) continue;
    // A Skill step has no command of its own, but acts as one while a check of its workflow runs again.
    const step = withRecheckCommand(run, plannedStep);
    if (!step.command) continue;
    const env = (values[commandEnvName(step.id)] ?? {}) as Record<string, string>;
    orders.push({ ...step.command, number, step, env });
  }
  return orders;
}

/** Throws if a variable has no value. */
export function filledEnvOf(run: RunDraft, { env = {} }: RunCommand): Record<string, string> {
  const lookup = lookupIn(run);
  return Object.fromEntries(Object.entries(env).map(([name, text]) => [name, fillText(text, lookup)]));
}

/** Fills in the command's environment and marks it as due. A variable with no value fails the run. */
export function orderCommand(run: RunDraft, step: RunStep, command: RunCommand): readonly Task[] {
  try {
    const env = filledEnvOf(run, command);
    if (Object.keys(env).length > 0) run.values = { ...run.values, [commandEnvName(step.id)]: env };
  } catch (error) {
    return failRunAt(run, step, { by: 'runsheet', reason: messageOf(error) });
  }
  markCommandDue(run, step);
  return NO_TASKS;
}

/** Marks a check as due again, with the environment that it passed with. If it may not run, the run fails. */
export function orderRecheck(run: RunDraft, step: RunStep, pass: Pass): readonly Task[] {
  const refusal = recheckRefusal(run, pass);
  if (refusal) {
    endRunAt(run, pass.step, refusal);
    // This task stays in the queue, so that a resumed run looks for stale checks again.
    return [{ do: 'advance' }];
  }
  const { env } = passDetailsOf(run, pass);
  if (env) run.values = { ...run.values, [commandEnvName(step.id)]: env };
  const key: CommandKey = { step: pass.step, item: pass.item, check: pass.check };
  run.progress.rechecking = key;
  markCommandDue(run, withRecheckCommand(run, step));
  return NO_TASKS;
}

/** Makes a command current, and gives it a new number. The run then waits for the outcome that has that number. */
export function markCommandDue(run: RunDraft, step: RunStep): void {
  const { progress, environment } = run;
  // A check's pass holds only for the project's files as they are now, before it runs.
  const files = step.command?.recheck ? environment.files?.() : undefined;
  if (files !== undefined) progress.filesAtOrder = { ...progress.filesAtOrder, [step.id]: files };
  const number = (progress.commands ?? 0) + 1;
  progress.commands = number;
  markStepCurrent(run, step, number);
}

/** The digest of the files at the time when this check became due. */
const digestWhenDue = ({ progress }: RunDraft, { id }: RunStep): string | undefined => progress.filesAtOrder?.[id];

/** The guard counts how often it has refused the agent's stop since the run last moved. */
function resetRefusedStops({ progress }: RunDraft): void {
  progress.refusals = 0;
}

const hasFailed = ({ reason }: StepResult): boolean => reason !== undefined;

/** Says why the command's process failed. Returns undefined if it exited with code 0. */
function processFailureOf({ exitCode, error }: CommandOutcome): string | undefined {
  if (error !== undefined) return error;
  return exitCode === 0 ? undefined : `It exited with code ${exitCode}.`;
}

/** The result has a `reason` only if the command has failed. */
function commandResultOf({ outputs }: RunStep, outcome: CommandOutcome): StepResult {
  const stdout = outcome.stdout.trimEnd();
  const stderr = outcome.stderr.trimEnd();
  const output = [stdout, stderr].filter(Boolean).join('\n');
  const processFailure = processFailureOf(outcome);
  const result: StepResult = {
    by: 'runsheet',
    exitCode: outcome.exitCode,
    output,
    value: stdout,
    reason: processFailure,
  };
  if (!outputs) return result;
  try {
    return { ...result, value: parseResult(outputs, stdout) };
  } catch (error) {
    const mismatch = `Its output does not match its result fields. ${messageOf(error)}`;
    return { ...result, reason: processFailure ?? mismatch };
  }
}

function storeErrorOutput(run: RunDraft, { name }: RunStep, { stderr, exitCode }: CommandOutcome): void {
  run.values = { ...run.values, [`steps.${name}.stderr`]: stderr.trimEnd(), [`steps.${name}.exitCode`]: exitCode };
}

/**
 * Ends a command, whose outcome alone chooses the next step. The outcome of a command that is no longer due is ignored.
 */
export function endCommand(run: RunDraft, commandNumber: number, outcome: CommandOutcome): readonly Task[] {
  const { progress } = run;
  const step = dueCommands(run).find(({ number }) => number === commandNumber)?.step;
  if (!step) return NO_TASKS;
  if (progress.rechecking?.step === step.id) return endRecheck(run, step, progress.rechecking, outcome);
  // A command that was not allowed to run fails the whole run, and does not take its failure path.
  if (outcome.refusal) return failRunAt(run, step, { by: 'runsheet', reason: outcome.refusal });
  resetRecheckCounts(run);
  resetRefusedStops(run);
  const result = commandResultOf(step, outcome);
  storeErrorOutput(run, step, outcome);
  if (hasFailed(result)) {
    recordFailure(run, step);
    return failStep(run, step, result);
  }
  const tasks = finishStep(run, step, step.exits[0], result);
  // In a for-each, a pass saves a copy of the item's results. It is recorded last, so that this result is among them.
  recordSuccess(run, step);
  return tasks;
}

const isCheckOrAction = ({ command }: RunStep): boolean => command?.required === true || command?.recheck === false;

function recordSuccess(run: RunDraft, step: RunStep): void {
  if (!isCheckOrAction(step)) return;
  const item = currentItem(run, step);
  clearUnpassed(run, { step: step.id, item });
  recordPass(run, step, item, digestWhenDue(run, step));
}

/** Removes the command's earlier pass. If the command is required, the run cannot complete until it passes. */
function recordFailure(run: RunDraft, step: RunStep): void {
  if (!isCheckOrAction(step)) return;
  const key = { step: step.id, item: currentItem(run, step) };
  forgetPass(run, key);
  if (step.command?.required) markUnpassed(run, key);
}

/** If the failed check belongs to a workflow that a Skill step ran, the reason also names that check. */
function recheckResultOf(run: RunDraft, step: RunStep, pass: Pass | undefined, outcome: CommandOutcome): StepResult {
  const result: StepResult = outcome.refusal
    ? { by: 'runsheet', reason: outcome.refusal }
    : commandResultOf(step, outcome);
  if (!pass?.called || !hasFailed(result)) return result;
  // Later steps read the reason as the result of a failed Skill step.
  const reason = `The check ${describeCheck(run, pass)} no longer passes. ${result.reason}`;
  return { ...result, reason, value: reason };
}

/** A recheck that passes leaves the run where it is. One that fails takes the check's failure path, if it can. */
function endRecheck(run: RunDraft, step: RunStep, key: CommandKey, outcome: CommandOutcome): readonly Task[] {
  // The check may have first run in a for-each, for an item that has since finished.
  const round = itemWhenPassed(run, key)?.rounds.at(-1);
  const pass = passOf(run, key);
  const result: StepResult = {
    ...recheckResultOf(run, step, pass, outcome),
    recheck: true,
    edited: pass?.isEdited,
    item: round && itemPosition(round),
  };
  run.progress.rechecking = undefined;
  resetRefusedStops(run);

  if (!hasFailed(result)) {
    addToHistory(run, step, result);
    recordRepeatedPass(run, key, digestWhenDue(run, step));
    return [{ do: 'advance' }];
  }
  const wasNotAllowedToRun = Boolean(outcome.refusal);
  if (wasNotAllowedToRun || !canTakeFailurePath(run, step, key)) {
    markPassStale(run, key);
    failRunAt(run, step, result);
    // A resumed run must look for stale checks again, and not begin the step as on a normal visit.
    return [{ do: 'advance' }];
  }
  returnToCheck(run, step, key, outcome);
  return failStep(run, step, result);
}

/** Whether the outermost for-each has had a new list since the check passed, with another item in that place. */
function wasItemReplacedInList(run: RunDraft, key: CommandKey): boolean {
  const snapshot = itemWhenPassed(run, key);
  if (!snapshot) return false;
  const outermostRound = snapshot.rounds.slice(0, 1);
  const itemNowAtThatIndex = itemName(run, outermostRound);
  return !isWithinItem(key.item, itemNowAtThatIndex);
}

/** Whether the run can continue after this recheck has failed. */
function canTakeFailurePath(run: RunDraft, check: RunStep, key: CommandKey): boolean {
  if (!canContinueAfterFailure(run.plan, check)) return false;
  // A called check takes its Skill step's failure path only once, or a path that fixes nothing would repeat for ever.
  if (passOf(run, key)?.tookFailurePath) return false;
  return !wasItemReplacedInList(run, key) && canGoBackToCheck(run, check, key);
}

/** Moves the run back to a check whose recheck has failed, as if it had failed there the first time. */
function returnToCheck(run: RunDraft, check: RunStep, key: CommandKey, outcome: CommandOutcome): void {
  returnToItemOfCheck(run, key);
  recordFailedRecheck(run, check, key, outcome);
  cancelWaitingActions(run, check);
  resetRecheckCounts(run);
  // More work follows, so the hooks on the workflow's end must fire again.
  run.progress.endHooksFired = undefined;
}

/** Reopens the for-each item on which the check passed. If a for-each is under way, the run is at that item already. */
function returnToItemOfCheck(run: RunDraft, key: CommandKey): void {
  const snapshot = itemWhenPassed(run, key);
  if (snapshot && !run.progress.rounds?.length) restoreItem(run, snapshot);
}

/** Records the failure in a way that keeps the run from completing until the check has passed again. */
function recordFailedRecheck(run: RunDraft, check: RunStep, key: CommandKey, outcome: CommandOutcome): void {
  const isStepOfThisWorkflow = passOf(run, key)?.called === undefined;
  if (isStepOfThisWorkflow) {
    storeErrorOutput(run, check, outcome);
    recordFailure(run, check);
    return;
  }
  // No wire leads to a check of another workflow. Its pass is kept as stale, since every stale check is run again.
  markPassStale(run, key);
  // The run now takes the failure path of the Skill step that ran the check, which it may do only once.
  setFailurePathTaken(run, key, { isTaken: true });
}

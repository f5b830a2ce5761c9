import type { HookEvent } from '../workflow/hooks.ts';
import type { Outcome } from '../workflow/results.ts';
import { lastResultName } from './for-each-names.ts';
import { attemptOf } from './loops.ts';
import { outcomeName, storeOutcome } from './outcomes.ts';
import type { RunExit, RunStep } from './plan.ts';
import { hasFailurePath } from './plan.ts';
import type { StepReport } from './record.ts';
import { catchingWorkflowCall, enclosingRound, endRunAt, itemPosition, type RunDraft, takesAnyItem } from './run.ts';
import type { Task } from './tasks.ts';
import { NO_TASKS } from './tasks.ts';

/** How a step ended, as the agent reported it or as Runsheet saw it. */
export interface StepResult
  extends Pick<
    StepReport,
    | 'by'
    | 'branch'
    | 'output'
    | 'reason'
    | 'exitCode'
    | 'call'
    | 'recheck'
    | 'edited'
    | 'notRepeated'
    | 'skipped'
    | 'item'
  > {
  /** Its result, for `{{steps.NAME}}`. Unlike `output` it is exact. */
  value?: unknown;
  failed?: true;
  seen?: boolean;
  reportedWith?: string;
  covers?: number;
}

/** The tasks that fire the hooks on an event. With `nodeId`, only the hooks on that step or group are chosen. */
export function hooksOn({ plan }: RunDraft, event: HookEvent, nodeId?: string): readonly Task[] {
  return plan.hooks
    .filter(({ when }) => when.event === event && (nodeId === undefined || when.nodeId === nodeId))
    .map(({ id }) => ({ do: 'hook', hookId: id, nodeId }));
}

/** The list with this item added, unless it is there already. */
export const including = (list: string[], item: string): string[] => (list.includes(item) ? list : [...list, item]);

/** Adds a step to the current ones. `command` is its order number, if it is a command. */
export function markStepCurrent(run: RunDraft, step: RunStep, command?: number): void {
  run.record.current = including(run.record.current, step.id);
  markStepBegun(run, step, command);
}

/** Makes a step current. The run then waits for the agent's report of it. */
export function waitForReport(run: RunDraft, step: RunStep): readonly Task[] {
  markStepCurrent(run, step);
  return NO_TASKS;
}

export function unmarkStepCurrent({ record, progress }: RunDraft, { id }: RunStep): void {
  record.current = record.current.filter((other) => other !== id);
  progress.begun = progress.begun?.filter(({ step }) => step !== id);
}

export function markStepBegun({ progress, environment }: RunDraft, { id }: RunStep, command?: number): void {
  const others = progress.begun?.filter(({ step }) => step !== id) ?? [];
  progress.begun = [...others, { step: id, at: environment.now, command }];
}

const msBetween = (from: string, to: string): number => (from === to ? 0 : Date.parse(to) - Date.parse(from));

function outcomeOf({ failed, skipped }: StepReport): Outcome {
  if (failed) return 'failed';
  return skipped ? 'skipped' : 'succeeded';
}

function historyEntryOf(run: RunDraft, step: RunStep, result: StepResult): StepReport {
  const { record, progress, environment } = run;
  const { id, title } = step;
  const round = enclosingRound(run, id);
  // The items of a parallel for-each all began together.
  const parallelBegan = round && takesAnyItem(round) ? round.began : undefined;
  const began = parallelBegan ?? progress.begun?.find((one) => one.step === id)?.at;
  // A long output is cut. That of a command keeps its end, where a test run prints its summary.
  const partToKeep = step.command ? 'end' : undefined;
  const attempt = attemptOf(run, step);
  return {
    // Counting all entries so far, including those dropped from history, gives a number that always grows.
    number: record.dropped + record.hooks.length + record.steps.length + 1,
    nodeId: id,
    title,
    at: environment.now,
    durationMs: began === undefined ? undefined : msBetween(began, environment.now),
    by: result.by,
    seen: result.seen,
    reportedWith: result.reportedWith,
    covers: result.covers,
    failed: result.failed,
    branch: result.branch,
    reason: result.reason ? environment.redact.text(result.reason) : undefined,
    output: result.output && environment.redact.text(result.output, partToKeep),
    exitCode: result.exitCode,
    call: result.call,
    recheck: result.recheck,
    edited: result.edited,
    notRepeated: result.notRepeated,
    skipped: result.skipped,
    attempt: attempt > 1 ? attempt : undefined,
    // With no round under way, the result may name the item, as when a check runs again after its for-each has ended.
    item: round ? itemPosition(round) : result.item,
  };
}

/** Ends a visit to a step: adds it to history, stores its outcome, and removes it from the current steps. */
export function addToHistory(run: RunDraft, step: RunStep, result: StepResult): void {
  // The result may be a secret, so the redactor learns it before the history entry is masked.
  if (holdsResult(step, result)) run.environment.redact.learn?.({ [`steps.${step.name}`]: result.value });
  const entry = historyEntryOf(run, step, result);
  run.record.steps = [...run.record.steps, entry];
  if (!staysSkipped(run, step, result)) storeOutcome(run, step, outcomeOf(entry));
  unmarkStepCurrent(run, step);
  holdCurrentParallelItem(run, step);
}

/** A failed step's value is only the reason for the failure, except for a command, where it is the output. */
function holdsResult(step: RunStep, { value, failed }: StepResult): boolean {
  return value !== undefined && (!failed || step.command !== undefined);
}

/** A check that passes again gives no result, so one that was skipped at its latest visit stays skipped. */
function staysSkipped({ values }: RunDraft, step: RunStep, { recheck, failed }: StepResult): boolean {
  return Boolean(recheck) && !failed && values[outcomeName(step.name)] === 'skipped';
}

/**
 * A parallel for-each takes reports of its items in any order. Once an item is reported, it must stay the current one
 * until its hooks have fired and its result is stored. `nextRound` then allows the others again.
 */
function holdCurrentParallelItem(run: RunDraft, step: RunStep): void {
  const round = enclosingRound(run, step.id);
  if (!round || !takesAnyItem(round)) return;
  run.progress.rounds = run.progress.rounds?.map((one) => (one === round ? { ...one, isOpen: false } : one));
}

/** Stores a step's result. A visit with no result clears that of an earlier visit. */
export function storeResult(run: RunDraft, { id, name }: RunStep, value: unknown): void {
  const round = enclosingRound(run, id);
  const path = `steps.${name}`;
  if (value !== undefined || run.values[path] !== undefined) run.values = { ...run.values, [path]: value };
  // Inside a for-each, the latest result becomes the current item's result when that item ends.
  if (round) run.values = { ...run.values, [lastResultName(round.step)]: value };
}

/** Marks a step as done, and returns the tasks that follow: its hooks, and then leaving it. */
export function completeStep(run: RunDraft, { id }: RunStep, port?: string): readonly Task[] {
  const { record, plan } = run;
  record.done = including(record.done, id);
  const isStart = id === plan.steps[0]?.id;
  // The start is current from the beginning of the run, so the hooks before it have had no earlier chance to fire.
  const startHooks = isStart ? [...hooksOn(run, 'workflowStart'), ...hooksOn(run, 'beforeStep', id)] : [];
  return [...startHooks, ...hooksOn(run, 'afterStep', id), { do: 'leave', nodeId: id, port }];
}

/** Adds a step to history, stores its result, and returns the tasks that follow it. */
export function finishStep(
  run: RunDraft,
  step: RunStep,
  exit: RunExit | undefined,
  result: StepResult,
): readonly Task[] {
  addToHistory(run, step, result);
  // A decision has no result, and must not clear the result of the current for-each item.
  const isDecisionOrEnd = step.exits.length !== 1;
  if (result.value !== undefined || !isDecisionOrEnd) storeResult(run, step, result.value);
  return completeStep(run, step, exit?.port);
}

export const failWorkflowCallTask = (call: RunStep, reason: string, output?: string): Task => ({
  do: 'failCall',
  nodeId: call.id,
  reason,
  output,
});

/** Takes the step's failure path, or else that of a call around it. With neither, the run fails. */
export function failStep(run: RunDraft, step: RunStep, result: StepResult): readonly Task[] {
  if (hasFailurePath(step)) {
    addToHistory(run, step, { ...result, failed: true });
    storeResult(run, step, result.value);
    return completeStep(run, step, step.failure?.port);
  }
  const call = catchingWorkflowCall(run.plan, step.id);
  if (!call) return failRunAt(run, step, result);
  addToHistory(run, step, { ...result, failed: true });
  // The call fails in the step's place, so the reason and the output become the call's result and not the step's.
  const maskedOutput = run.record.steps.at(-1)?.output;
  return [failWorkflowCallTask(call, lastFailureOf(run, step), maskedOutput)];
}

/** Fails the run at this step. Returns the task with which a resumed run starts the step again. */
export function failRunAt(run: RunDraft, step: RunStep, result: StepResult): readonly Task[] {
  addToHistory(run, step, { ...result, failed: true });
  endRunAt(run, step.id, lastFailureOf(run, step));
  return [{ do: 'begin', nodeId: step.id }];
}

/** Describes the failure that was just added to history. */
function lastFailureOf({ record }: RunDraft, { title }: RunStep): string {
  const { item, recheck, reason = 'The agent gave no reason.' } = record.steps.at(-1) ?? {};
  const failed = recheck ? 'failed its recheck' : 'failed';
  return `"${title}" ${failed}${item ? ` on item ${item}` : ''}. ${reason}`;
}

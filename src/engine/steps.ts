import type { HookEvent } from '../workflow/hooks.ts';
import { attemptOf } from './loops.ts';
import type { RunExit, RunStep } from './plan.ts';
import { enclosingRound, endRun, itemPosition, type RunDraft } from './run.ts';
import type { StepReport, Task } from './state.ts';

/** How a step has ended, in the agent's word or as Runsheet saw it. */
export interface StepResult
  extends Pick<StepReport, 'by' | 'branch' | 'output' | 'reason' | 'exitCode' | 'recheck' | 'skipped' | 'item'> {
  /** Its result, for `{{steps.NAME}}`. Unlike `output` it is exact. */
  value?: unknown;
}

export function hooksOn({ plan }: RunDraft, event: HookEvent, nodeId?: string): Task[] {
  return plan.hooks
    .filter(({ when }) => when.event === event && (nodeId === undefined || when.nodeId === nodeId))
    .map(({ id }) => ({ do: 'hook', hookId: id, nodeId }));
}

export const including = (list: string[], item: string): string[] => (list.includes(item) ? list : [...list, item]);

/** Puts a step in hand. `command` is the number of the command that it has ordered. */
export function markStepCurrent({ record, progress, environment }: RunDraft, { id }: RunStep, command?: number): [] {
  record.current = including(record.current, id);
  const others = progress.begun?.filter(({ step }) => step !== id) ?? [];
  progress.begun = [...others, { step: id, at: environment.now, command }];
  return [];
}

const msBetween = (from: string, to: string): number => (from === to ? 0 : Date.parse(to) - Date.parse(from));

/** Takes a step out of hand, and adds it to history. */
export function addToHistory(run: RunDraft, step: RunStep, ending: StepResult, failed?: true): void {
  const { record, progress, environment } = run;
  const { id, title } = step;
  const round = enclosingRound(run, id);
  // The items of a parallel for-each all began together.
  const began = (round?.isOpen ? round.began : undefined) ?? progress.begun?.find((one) => one.step === id)?.at;
  const attempt = attemptOf(run, step);
  const listed: StepReport = {
    number: record.dropped + record.hooks.length + record.steps.length + 1,
    nodeId: id,
    title,
    at: environment.now,
    durationMs: began === undefined ? undefined : msBetween(began, environment.now),
    by: ending.by,
    failed,
    branch: ending.branch,
    reason: ending.reason ? environment.redact.text(ending.reason) : undefined,
    output: ending.output && environment.redact.text(ending.output, step.command && 'end'),
    exitCode: ending.exitCode,
    recheck: ending.recheck,
    skipped: ending.skipped,
    attempt: attempt > 1 ? attempt : undefined,
    item: round ? itemPosition(round) : ending.item,
  };
  record.steps = [...record.steps, listed];
  record.current = record.current.filter((other) => other !== id);
  progress.begun = progress.begun?.filter((one) => one.step !== id);
  if (round?.isOpen) progress.rounds = progress.rounds?.map((one) => (one === round ? { ...one, isOpen: false } : one));
}

/** A result from an earlier visit never outlives a later one. */
export function storeResult(run: RunDraft, { id, name }: RunStep, value: unknown): void {
  const round = enclosingRound(run, id);
  const path = `steps.${name}`;
  if (value !== undefined || run.values[path] !== undefined) run.values = { ...run.values, [path]: value };
  if (round) run.values = { ...run.values, [`last-${round.step}`]: value };
}

/** Marks a step as done, and gives the work that follows from that. */
export function completeStep(run: RunDraft, { id }: RunStep, port?: string): Task[] {
  const { record, plan } = run;
  record.done = including(record.done, id);
  const opening = id === plan.steps[0]?.id ? [...hooksOn(run, 'workflowStart'), ...hooksOn(run, 'beforeStep', id)] : [];
  return [...opening, ...hooksOn(run, 'afterStep', id), { do: 'leave', nodeId: id, port }];
}

export function finishStep(run: RunDraft, step: RunStep, exit: RunExit | undefined, ending: StepResult): Task[] {
  addToHistory(run, step, ending);
  // A decision does no work, so the last result of a round is the one before it.
  if (ending.value !== undefined || step.exits.length === 1) storeResult(run, step, ending.value);
  return completeStep(run, step, exit?.port);
}

/** Takes the step's failure path. Without one, the run fails. */
export function failStep(run: RunDraft, step: RunStep, ending: StepResult): Task[] {
  if (!step.failure?.to.length) return failRunAt(run, step, ending);
  addToHistory(run, step, ending, true);
  storeResult(run, step, ending.value);
  return completeStep(run, step, step.failure.port);
}

/** Gives the task with which a resumed run begins the step again. */
export function failRunAt(run: RunDraft, step: RunStep, ending: StepResult): Task[] {
  addToHistory(run, step, ending, true);
  const { item, reason = 'The agent gave no reason.' } = run.record.steps.at(-1) ?? {};
  endRun(run, 'failed', `"${step.title}" failed${item ? ` on item ${item}` : ''}. ${reason}`);
  return [{ do: 'begin', nodeId: step.id }];
}

// A step with `onlyIf` is skipped unless its rule or its condition holds. Runsheet decides a rule, and the agent a condition.

import { messageOf } from '../workflow/errors.ts';
import type { AgentReport } from './events.ts';
import { hooksBefore } from './for-each.ts';
import { hasCondition, isAutomatic, type RunStep } from './plan.ts';
import { evaluateRule } from './rules.ts';
import { enclosingRound, type PlannedRun, type RunDraft } from './run.ts';
import {
  addToHistory,
  failRunAt,
  including,
  type StepResult,
  storeResult,
  unmarkStepCurrent,
  waitForReport,
} from './steps.ts';
import type { Task } from './tasks.ts';
import { lookupIn } from './variables.ts';

/** The tasks that begin a step whatever its `onlyIf` says: the hooks before it, and then the step. */
export const tasksToBegin = (run: RunDraft, step: RunStep): readonly Task[] => [
  ...hooksBefore(run, step, enclosingRound(run, step.id)),
  { do: 'begin', nodeId: step.id },
];

/** The run continues as after a success, but the step's own hooks do not fire and it has no result. */
export function skipStep(run: RunDraft, step: RunStep, result: StepResult): readonly Task[] {
  stopAwaitingConditionReport(run, step);
  addToHistory(run, step, { ...result, skipped: true });
  storeResult(run, step, undefined);
  // The wires of a call lead into the called steps. To skip those too, the run leaves from the call's end.
  const callEnd = step.call && run.plan.steps.find(({ returns }) => returns?.call === step.id);
  const last = callEnd ?? step;
  // Only a step that does work can be skipped, and such a step has one exit besides that for a failure.
  const [successExit] = last.exits;
  return [{ do: 'leave', nodeId: last.id, port: successExit?.port }];
}

/** Skips or begins a step that the run has reached, or waits for the agent to judge its condition. */
export function checkOnlyIf(run: RunDraft, step: RunStep): readonly Task[] {
  const { rule, judgedFirst } = step.onlyIf ?? {};
  // Runsheet acts as soon as such a step begins, so the agent must report on its condition first.
  if (judgedFirst) {
    run.progress.unjudged = including(run.progress.unjudged ?? [], step.id);
    return waitForReport(run, step);
  }
  // Any other step with a condition begins at once. The agent may then send `--skip` in place of its report.
  if (!rule) return tasksToBegin(run, step);
  try {
    const { holds, found } = evaluateRule(rule, lookupIn(run), run.environment.redact);
    return holds ? tasksToBegin(run, step) : skipStep(run, step, { by: 'runsheet', reason: found.join(' ') });
  } catch (error) {
    failRunAt(run, step, { by: 'runsheet', reason: messageOf(error) });
    // The task stays in the queue, so that a resumed run tries the rule again.
    return [{ do: 'checkOnlyIf', nodeId: step.id }];
  }
}

/** Whether the step does not begin until the agent has reported its condition, with `--begin` or `--skip`. */
export const awaitsConditionReport = ({ progress }: PlannedRun, { id }: Pick<RunStep, 'id'>): boolean =>
  progress.unjudged?.includes(id) ?? false;

function stopAwaitingConditionReport({ progress }: RunDraft, { id }: RunStep): void {
  if (progress.unjudged) progress.unjudged = progress.unjudged.filter((other) => other !== id);
}

export function beginStepWhoseConditionHolds(run: RunDraft, step: RunStep): readonly Task[] {
  stopAwaitingConditionReport(run, step);
  unmarkStepCurrent(run, step);
  return tasksToBegin(run, step);
}

/** Says why a report does not fit the step's condition, if it does not. */
export function conditionRefusal(run: PlannedRun, { step, skip, begin }: AgentReport): string | undefined {
  const { title } = step;
  const isJudgement = skip || begin;
  if (awaitsConditionReport(run, step)) {
    return isJudgement ? undefined : `"${title}" has a condition. First report it with --begin or --skip.`;
  }
  if (isJudgement && !hasCondition(step)) {
    return `"${title}" has no condition for you to judge, so leave out --${skip ? 'skip' : 'begin'}.`;
  }
  // The step is not waiting to begin. The agent may still skip a step of its own, but not one that Runsheet does.
  if (skip && isAutomatic(step)) return `"${title}" is not waiting for you to judge its condition.`;
  return undefined;
}

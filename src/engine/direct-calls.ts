// Runsheet makes a direct step's call itself. The step's `begin` task stays first in its queue until the call ends.

import { triggerOfDirectStep } from '../workflow/direct.ts';
import { messageOf } from '../workflow/errors.ts';
import { mustWaitForChecks } from './actions.ts';
import type { DirectCallOutcome, RunEvent } from './events.ts';
import { currentItem } from './for-each.ts';
import { prepareCall } from './mcp-hooks.ts';
import { awaitsConditionReport } from './only-if.ts';
import type { RunDirectCall, RunStep } from './plan.ts';
import { forgetPass, recordPass, resetRecheckCounts, willSkipAction } from './rechecks.ts';
import { parseResult, parseToolResult } from './results.ts';
import { currentSteps, type RunDraft, stepOf } from './run.ts';
import { failRunAt, failStep, finishStep, markStepCurrent, type StepResult, unmarkStepCurrent } from './steps.ts';
import type { Queue, Task } from './tasks.ts';
import { lookupIn } from './variables.ts';

export const STOPPED_DURING_CALL =
  'Runsheet was stopped during the call, which is not made again. The tool may have acted.';

/** Returns the direct step whose call a task makes. There is none if the step must wait for checks, or will be skipped. */
export function directStepOf(run: RunDraft, task: Task | undefined): RunStep | undefined {
  const step = task?.do === 'begin' ? stepOf(run.plan, task.nodeId) : undefined;
  if (!step?.direct) return undefined;
  // Once the call has begun, it is too late to wait or to skip it.
  const hasBegun = run.record.current.includes(step.id);
  if (hasBegun) return step;
  return willSkipAction(run, step) || mustWaitForChecks(run, step) ? undefined : step;
}

function replaceFirstTask(queue: Queue, tasks: readonly Task[]): void {
  queue.tasks = [...tasks, ...queue.tasks.slice(1)];
}

/**
 * Adds the effect that makes the step's call. If a variable has no value or the call is not trusted, the whole run
 * fails. The step's failure path is not taken then, because it is meant for failures of the tool.
 */
export function beginDirectCall(run: RunDraft, queue: Queue, step: RunStep, direct: RunDirectCall): void {
  const { server, tool } = direct.call;
  // The step is current already only if an earlier call of it never ended.
  const wasInterrupted = run.record.current.includes(step.id);
  if (wasInterrupted) {
    const tasks = failDirectStep(run, step, { by: 'runsheet', call: { server, tool } }, STOPPED_DURING_CALL);
    replaceFirstTask(queue, tasks);
    return;
  }
  try {
    const toTrust = { when: triggerOfDirectStep(step.id), call: direct.call };
    const { variables } = prepareCall(run, toTrust, lookupIn(run), 'step');
    markStepCurrent(run, step);
    run.effects.push({ type: 'directCall', step, direct, variables });
  } catch (error) {
    replaceFirstTask(queue, failRunAt(run, step, { by: 'runsheet', reason: messageOf(error) }));
  }
}

/** Fails the step. The reason also becomes its result, so that the steps on its failure path can read it. */
const failDirectStep = (run: RunDraft, step: RunStep, result: StepResult, reason: string): readonly Task[] =>
  failStep(run, step, { ...result, reason, value: reason });

/** Throws if the tool's result lacks the step's fields. */
function resultOf({ outputs }: RunStep, outcome: DirectCallOutcome): Pick<StepResult, 'value' | 'output'> {
  const { result = '' } = outcome;
  if (!outputs) return { value: result, output: result };
  // A rehearsal gives the fields by name. A real tool's result has them wherever that tool puts them.
  const value = outcome.isByFieldName ? parseResult(outputs, result) : parseToolResult(outputs, outcome);
  // History shows only the fields, so that a scenario can be made from the run.
  const fields = Object.fromEntries(outputs.map(({ name }) => [name, value[name]]));
  return { value, output: JSON.stringify(fields) };
}

/** Finishes the step, or fails it if the call has failed or its result lacks the step's fields. */
function tasksAfterCall(
  run: RunDraft,
  step: RunStep,
  callDetails: StepResult,
  outcome: DirectCallOutcome,
): readonly Task[] {
  if (outcome.status !== 'passed') return failDirectStep(run, step, callDetails, outcome.error ?? '');
  let result: StepResult;
  try {
    result = resultOf(step, outcome);
  } catch (error) {
    const reason = `The tool's result does not match the step's result fields. ${messageOf(error)}`;
    return failDirectStep(run, step, { ...callDetails, output: outcome.result }, reason);
  }
  return finishStep(run, step, step.exits[0], { ...callDetails, ...result });
}

/**
 * Records a finished call as an action, unless its tool is read-only. The run then does not make the call again when it
 * comes by after a failed recheck. A call that has failed is not protected in this way.
 */
function recordCall(run: RunDraft, step: RunStep): void {
  if (step.direct?.readOnly) return;
  // The call has just been added to history.
  const hasFailed = run.record.steps.at(-1)?.failed;
  if (!hasFailed) run.progress.hasActed = true;
  // Only required commands and Skill steps lead to rechecks. Without those, nothing would read the pass.
  const mayRecheck = run.plan.steps.some(({ command, skill }) => command?.required || skill !== undefined);
  if (!mayRecheck) return;
  const item = currentItem(run, step);
  // Only a check needs the digest of the files from before it ran.
  const filesBefore = undefined;
  if (hasFailed) forgetPass(run, { step: step.id, item });
  else recordPass(run, step, item, filesBefore);
}

/** Ends the direct step whose call was under way, and puts the tasks that follow in place of its `begin` task. */
export function endDirectCall(run: RunDraft, { outcome, sent }: RunEvent & { type: 'directCallEnded' }): void {
  for (const queue of run.progress.queues) {
    const step = directStepOf(run, queue.tasks[0]);
    // A direct step becomes current when its call begins, so one that is not current has made no call yet.
    if (!step?.direct || !run.record.current.includes(step.id)) continue;
    const { server, tool } = step.direct.call;
    const parameters = sent === undefined ? undefined : run.environment.redact.value(sent);
    // The tool may have changed files, as any other work may.
    resetRecheckCounts(run);
    const callDetails: StepResult = { by: 'runsheet', call: { server, tool, parameters } };
    replaceFirstTask(queue, tasksAfterCall(run, step, callDetails, outcome));
    recordCall(run, step);
  }
}

/** Lets a resumed run make the call that was under way when it stopped. */
export function forgetDirectCalls(run: RunDraft): void {
  for (const step of currentSteps(run)) {
    // A step is also current while the agent judges its condition, but it has made no call then.
    if (step.direct && !awaitsConditionReport(run, step)) unmarkStepCurrent(run, step);
  }
}

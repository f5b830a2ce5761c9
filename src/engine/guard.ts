// The guard refuses to let the agent end its turn before a workflow with a required hook or command has finished.
import { withRecheckCommand } from './called-skills.ts';
import type { InternalEvent, StopRequest } from './events.ts';
import { isAutomatic, type RunPlan, type RunStep } from './plan.ts';
import { currentSteps, endRun, type RunDraft, refuse, waitingHooks } from './run.ts';
import { nextReported, reportableSteps } from './straight-runs.ts';

const MAX_REFUSALS = 3;

export const isGuarded = ({ hooks, steps }: RunPlan): boolean =>
  hooks.some(({ required }) => required) || steps.some(({ command }) => command?.required);

/**
 * Begins a new turn of the agent. Only a prompt from the user ends the agent's permission to wait for an answer. The
 * end of a background task also arrives as a prompt, and the agent may still wait after that.
 */
export function handlePrompt({ record, progress }: RunDraft, { isFromUser }: { isFromUser: boolean }): void {
  record.status = 'running';
  progress.refusals = 0;
  if (isFromUser) progress.mayWait = undefined;
}

/** Decides whether the agent is pausing or stopping early. An early stop skips the optional hooks that are waiting. */
export function classifyStop(run: RunDraft, stop: StopRequest): readonly InternalEvent[] {
  const isPausing = isPause(run, stop);
  const decide = { type: 'allowOrRefuseStop', isPausing, isFinal: stop.isFinal } as const;
  if (isPausing) return [decide];
  // Without the guard, a stop that ends in a question skips no hook, since the agent may need the answer for that hook.
  if (!isGuarded(run.plan) && stop.endsInQuestion) return [decide];
  return [{ type: 'skipOptional' }, decide];
}

/** Whether the agent stops only to wait for the user or for a background task. */
function isPause(run: RunDraft, stop: StopRequest): boolean {
  // `mayWait` is set when the run reaches a step that asks the user, or when the agent reports that it waits.
  if (run.progress.mayWait || stop.awaitsTask) return true;
  // Agents often end with a question out of habit. So it counts only if the step asks the user, or after a refusal.
  const asksStepQuestion = stop.hasQuestion && reportableSteps(run).some(({ asksUser }) => asksUser);
  const asksAfterRefusal = stop.isRepeated && stop.endsInQuestion;
  return Boolean(asksStepQuestion || asksAfterRefusal);
}

/** Says what would finish a step. Only some steps wait for a report. */
function describeWait(run: RunDraft, step: RunStep): string {
  const isDoneByRunsheet = isAutomatic(withRecheckCommand(run, step));
  if (isDoneByRunsheet) return `"${step.title}" has not ended`;
  if (step.agentCall) return `"${step.title}" is waiting for its tool call`;
  if (step.question) return `"${step.title}" is waiting for its answer`;
  return `"${step.title}" is not reported`;
}

function describeUnfinishedWork(run: RunDraft): string {
  const hooks = waitingHooks(run).map(({ hook }) => `the required hook "${hook.name}" has not passed`);
  // A current step may need no report of its own. The run then waits for the next step that does need one.
  const steps = currentSteps(run).map((step) => describeWait(run, nextReported(run.plan, step)));
  return [...hooks, ...steps].join('; ');
}

/**
 * Lets the agent end its turn if it is pausing, or if the plan has no required hook or command to guard. Otherwise the
 * stop is refused, or the run fails if another refusal would be of no use. `isPausing` means that the agent waits for
 * the user or a background task. `isFinal` means that it obeys no more refusals in this turn.
 */
export function allowOrRefuseStop(run: RunDraft, stop: { isPausing: boolean; isFinal?: boolean }): void {
  const { record, progress, plan } = run;
  if (stop.isPausing || !isGuarded(plan)) {
    record.status = 'waiting';
    return;
  }
  const missing = describeUnfinishedWork(run);
  if (stop.isFinal) {
    endRun(run, 'failed', `The agent stopped early, and obeys no more refusals: ${missing}.`);
  } else if (progress.refusals >= MAX_REFUSALS) {
    endRun(run, 'failed', `The agent stopped early, after ${MAX_REFUSALS} refusals in a row: ${missing}.`);
  } else {
    progress.refusals++;
    const kindOfGate = plan.hooks.some(({ required }) => required) ? 'hooks' : 'commands';
    refuse(run, `The workflow "${plan.workflow.name}" has required ${kindOfGate} and is not finished: ${missing}.`);
  }
}

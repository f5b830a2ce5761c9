import type { InternalEvent, StopRequest } from './events.ts';
import type { RunPlan } from './plan.ts';
import { currentSteps, endRun, type RunDraft, refuse, waitingHooks } from './run.ts';

const MAX_REFUSALS = 3;

export const isGuarded = ({ hooks, steps }: RunPlan): boolean =>
  hooks.some(({ required }) => required) || steps.some(({ command }) => command?.required);

/** The end of a background task arrives as a prompt too, and answers nothing. */
export function handlePrompt({ record, progress }: RunDraft, isFromUser: boolean): [] {
  record.status = 'running';
  progress.refusals = 0;
  if (isFromUser) progress.mayWait = undefined;
  return [];
}

/** Tells a pause from an early stop. Only the latter gives up on optional hooks. */
export function classifyStop(run: RunDraft, { endsInQuestion, isRepeated, awaitsTask }: StopRequest): InternalEvent[] {
  // Agents often close with a question, so one counts only where the step asks, or when it is put again.
  const expectsQuestion = isRepeated || currentSteps(run).some(({ asksUser }) => asksUser);
  const isPausing = Boolean(run.progress.mayWait || awaitsTask || (expectsQuestion && endsInQuestion));
  // Where nothing is refused, any question may be the one that an optional hook needs answered.
  const skips = !isPausing && (isGuarded(run.plan) || !endsInQuestion);
  const judgement = { type: 'allowOrRefuseStop', isPausing } as const;
  return skips ? [{ type: 'skipOptional' }, judgement] : [judgement];
}

export function allowOrRefuseStop(run: RunDraft, isPausing: boolean): [] {
  const { record, progress, plan } = run;
  if (isPausing || !isGuarded(plan)) {
    record.status = 'waiting';
    return [];
  }
  const hooks = waitingHooks(run).map(({ hook }) => `the required hook "${hook.name}" has not passed`);
  const steps = currentSteps(run).map(
    ({ title, command }) => `"${title}" ${command ? 'has not ended' : 'is not reported'}`,
  );
  const missing = [...hooks, ...steps].join('; ');
  if (progress.refusals >= MAX_REFUSALS) {
    return endRun(run, 'failed', `The agent stopped early, after ${MAX_REFUSALS} refusals in a row: ${missing}.`);
  }
  progress.refusals++;
  const checks = plan.hooks.some(({ required }) => required) ? 'hooks' : 'commands';
  return refuse(run, `The workflow "${plan.workflow.name}" has required ${checks} and is not finished: ${missing}.`);
}

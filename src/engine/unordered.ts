// The steps of an opened skill are wired in the order of its text, which is only a guess: the text may skip a step or
// go round again. So a run follows the agent's reports among those steps, and enforces only what the user has added.
import type { AgentReport, InternalEvent } from './events.ts';
import type { RunPlan, RunStep } from './plan.ts';
import { queueTasks } from './queues.ts';
import { currentSteps, hasStarted, type RunDraft, stepNumberOf, stepOf, waitingHooks } from './run.ts';
import { completeStep } from './steps.ts';

/**
 * The step that the run reaches by passing over `step`, or undefined if it may not. Both must be `unordered`, which
 * marks the author's text in an opened skill. The run never passes over a result that it needs, a fork or a loop, and
 * never into a step where parallel paths meet.
 */
function nextUnordered(plan: RunPlan, step: RunStep): RunStep | undefined {
  if (!step.unordered || step.needsOutput) return undefined;
  const [target, ...others] = step.exits.flatMap(({ to }) => to);
  if (!target || target.loops || others.length > 0) return undefined;
  const next = stepOf(plan, target.step);
  return next?.unordered && !next.waitsFor ? next : undefined;
}

/** Whether nothing but an end follows the step. */
export const isLastBeforeEnd = (plan: RunPlan, { exits }: RunStep): boolean =>
  exits.every(({ to }) => to.every(({ step }) => stepOf(plan, step)?.exits.length === 0));

function leadsTo(plan: RunPlan, from: RunStep, to: RunStep): boolean {
  let step = nextUnordered(plan, from);
  while (step && step !== to) step = nextUnordered(plan, step);
  return step === to;
}

function leaveCurrentStep({ record, progress }: RunDraft): void {
  record.current = [];
  progress.begun = undefined;
}

/**
 * Moves the run towards a reported step that is not the current one, and then checks the report again. Both steps must
 * be `unordered`, which marks the author's text in an opened skill. Returns undefined if the run may not move: it has
 * not started, it has other work open, or a step that the user has added, such as a gate, comes first.
 */
export function moveToReported(run: RunDraft, report: AgentReport): readonly InternalEvent[] | undefined {
  const { step } = report;
  const [current, ...others] = currentSteps(run);
  const hasOtherPaths = others.length > 0 || run.progress.arrivals.length > 0;
  const hasOtherWork = hasOtherPaths || waitingHooks(run).length > 0;
  if (!hasStarted(run) || hasOtherWork) return undefined;
  if (!step.unordered || !current?.unordered || current === step) return undefined;

  const checkAgain: InternalEvent = { type: 'checkStep', report };
  if (leadsTo(run.plan, current, step)) return [...passOver(run, current), checkAgain];
  if (canGoBack(run, current, step)) return [...goBack(run, current, step), checkAgain];
  return undefined;
}

/** Moves on by one step. The current step is not listed in history, because nobody has said that it was carried out. */
function passOver(run: RunDraft, current: RunStep): readonly InternalEvent[] {
  leaveCurrentStep(run);
  return queueTasks(run, completeStep(run, current, current.exits[0]?.port));
}

/** A run goes back only to an earlier step that it has done, and not during a for-each, whose round would stay open. */
function canGoBack({ plan, record, progress }: RunDraft, from: RunStep, to: RunStep): boolean {
  const isEarlier = stepNumberOf(plan, to.id) < stepNumberOf(plan, from.id);
  const isInForEach = Boolean(progress.rounds?.length);
  return isEarlier && record.done.includes(to.id) && !isInForEach;
}

function goBack(run: RunDraft, from: RunStep, to: RunStep): readonly InternalEvent[] {
  const { record, progress } = run;
  // Going back resets the loop counts. After a failed command it does not, or the agent could get around a loop's
  // limit.
  const lastAutomaticStep = record.steps.findLast(({ by }) => by === 'runsheet');
  if (!lastAutomaticStep?.failed) progress.loops = {};
  leaveCurrentStep(run);
  progress.arrivals = [{ from: from.id, to: to.id }];
  return queueTasks(run, [{ do: 'advance' }]);
}

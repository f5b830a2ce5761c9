import { messageOf, UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { isSameJson } from '../workflow/values.ts';
import { findVariables } from '../workflow/variables.ts';
import { mustWaitForChecks } from './actions.ts';
import { dueCommands, endCommand, markCommandDue, orderCommand } from './commands.ts';
import { forgetDirectCalls } from './direct-calls.ts';
import type { AgentReport, CommandOutcome, InternalEvent } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { lastResultName } from './for-each-names.ts';
import { loopAtLimit, resetCounts } from './loops.ts';
import { hasStoredStderr } from './outcomes.ts';
import { isAutomatic, type RunMcpHook, type RunStep } from './plan.ts';
import { queueTasks } from './queues.ts';
import { dropRecheck } from './rechecks.ts';
import type { StepReport } from './record.ts';
import { storeInputs } from './reports.ts';
import { parseResult } from './results.ts';
import {
  currentSteps,
  enclosingRound,
  endRun,
  endRunAt,
  mcpHookOf,
  openForEachIds,
  type PlannedRun,
  type RunDraft,
  refuse,
  stepOf,
} from './run.ts';
import type { RunState } from './state.ts';
import { unmarkStepCurrent } from './steps.ts';

const MAX_LISTED_RESUMES = 20;

/** A live run can be resumed too, because a run whose session was killed still looks live. */
export const canResume = ({ record, progress }: Pick<RunState, 'record' | 'progress'>): boolean =>
  isLive(record) || progress.resumable === true;

/** The agent may try again by itself what has failed, but only the user may continue past a loop's limit. */
export const canRetry = (run: Pick<RunState, 'record' | 'progress'>): boolean =>
  run.record.status === 'failed' && canResume(run) && loopAtLimit(run) === undefined;

/**
 * Corrects a result that the agent reported, since a rule or hook may have failed on it. Runsheet's own results cannot
 * be replaced.
 */
function replaceResult(run: RunDraft, step: RunStep, output: string): void {
  const { record, values, environment } = run;
  const path = `steps.${step.name}`;
  const historyEntry = lastEntryOf(run, step);
  // A for-each's result is collected by Runsheet from its items, even if the agent gave the list.
  const isResultFromRunsheet = isAutomatic(step) || Boolean(step.forEach);
  const hasResult = values[path] !== undefined;
  if (isResultFromRunsheet || !hasResult) {
    throw new UserError(
      'invalid',
      'Only a result that the agent gave for an earlier step can be replaced. Leave out --output.',
    );
  }
  const value = step.outputs ? parseResult(step.outputs, output) : output;
  // In a for-each, the old result may also be stored as the current item's result. That copy is then replaced too.
  const itemResultKey = lastResultName(enclosingRound(run, step.id)?.step);
  const isItemResult = isSameJson(values[itemResultKey], values[path]);
  run.values = { ...values, [path]: value };
  if (isItemResult) run.values[itemResultKey] = value;
  record.steps = record.steps.map((one) =>
    one === historyEntry ? { ...one, output: environment.redact.text(output) } : one,
  );
}

const lastEntryOf = ({ record }: PlannedRun, { id }: RunStep): StepReport | undefined =>
  record.steps.findLast(({ nodeId }) => nodeId === id);

function hasRunAsCommand({ values }: PlannedRun, { command, name }: RunStep): boolean {
  return command !== undefined && hasStoredStderr(values, name);
}

/** Whether the step, or a for-each that holds it, has been reached by a path or is queued to begin. */
function isAboutToBegin({ plan, progress }: PlannedRun, step: RunStep): boolean {
  const upcomingIds = progress.arrivals.map(({ to }) => to);
  for (const task of progress.queues.flatMap((queue) => queue.tasks)) {
    // A step with an "only if" begins with the check of that condition.
    if (task.do === 'begin' || task.do === 'checkOnlyIf') upcomingIds.push(task.nodeId);
  }
  return upcomingIds.some((id) => id === step.id || stepOf(plan, id)?.forEach?.body.includes(step.id));
}

/**
 * An agent continues a failed run with `runsheet step RUN STEP --retry`. Returns whether giving this step as STEP runs
 * its command again first, to replace its output.
 */
export function isRerunByRetry(run: PlannedRun, step: RunStep): boolean {
  if (!hasRunAsCommand(run, step)) return false;
  const runsAgainAnyway = run.record.current.includes(step.id) || isAboutToBegin(run, step);
  if (runsAgainAnyway) return false;
  const latestEntry = run.record.steps.at(-1);
  const isEarlierStep = latestEntry?.nodeId !== step.id;
  if (isEarlierStep) return true;
  // Every retry must name a step, so naming the latest one is no request to repeat it. It could be a deploy.
  return mayFailureComeFromOutput(run, step, latestEntry);
}

/** Whether the output of the command that ended last may be why the run then failed. */
function mayFailureComeFromOutput(run: PlannedRun, command: RunStep, entry: StepReport): boolean {
  const failedHook = failedRequiredHook(run);
  if (failedHook) return usesResultOf(failedHook, command);
  // If the command itself failed, the run has taken its failure path, or the retry runs it again anyway.
  if (entry.failed) return false;
  // A rule after the command may have failed on what it printed.
  return true;
}

/** The required hook that fired last, if it failed. */
function failedRequiredHook({ plan, record }: PlannedRun): RunMcpHook | undefined {
  const lastRequired = record.hooks.findLast(({ required }) => required);
  return lastRequired?.status === 'failed' ? mcpHookOf(plan, lastRequired.hookId) : undefined;
}

function usesResultOf({ call, expect }: RunMcpHook, step: RunStep): boolean {
  const variables = findVariables(JSON.stringify([call, expect]));
  return variables.some(({ scope, name }) => scope === 'steps' && name === step.name);
}

function finishedForEachAround(run: PlannedRun, { id }: RunStep): RunStep | undefined {
  const runningIds = openForEachIds(run);
  return run.plan.steps.find((step) => step.forEach?.body.includes(id) && !runningIds.includes(step.id));
}

export const canRerun = (run: PlannedRun, step: RunStep): boolean =>
  isRerunByRetry(run, step) && !finishedForEachAround(run, step);

/** Marks a command to be run again first. Returns why it cannot be, if it cannot. */
function planRerun(run: RunDraft, step: RunStep): string | undefined {
  const { plan, progress } = run;
  const isAlreadyMarked = progress.rerun?.step === step.id;
  if (isAlreadyMarked) return undefined;
  const pending = stepOf(plan, progress.rerun?.step);
  if (pending) return `"${pending.title}" failed when it was run again, and must pass first. Name that step.`;
  const forEach = finishedForEachAround(run, step);
  if (forEach) return `It belongs to the for-each "${forEach.title}", which has finished. Start the workflow again.`;
  // The work that is queued now may need the command's new result, so it waits for that.
  const waiting = progress.queues.map(({ id }) => id);
  // If the run has already continued after a failure of this command, a second failure does not end it.
  const mayFail = lastEntryOf(run, step)?.failed;
  progress.rerun = { step: step.id, mayFail, waiting };
  return undefined;
}

/** Has the command that `planRerun` marked run again, with the present values in its environment. */
function startPlannedRerun(run: RunDraft): void {
  const step = stepOf(run.plan, run.progress.rerun?.step);
  if (step?.command) orderCommand(run, step, step.command);
}

/** Applies a command's outcome. If the command ran again for a retry, the queues that waited for it then continue. */
export function acceptCommandOutcome(run: RunDraft, number: number, outcome: CommandOutcome): readonly InternalEvent[] {
  const { rerun } = run.progress;
  const step = dueCommands(run).find((order) => order.number === number)?.step;
  const isRerun = step !== undefined && step.id === rerun?.step;
  if (!isRerun) return queueTasks(run, endCommand(run, number, outcome));

  endRerun(run, step, number, outcome);
  // The outcome may already have ended the run, as when Runsheet refused to run the command.
  if (!isLive(run.record)) return NO_EVENTS;
  const entry = lastEntryOf(run, step);
  if (entry?.failed && !rerun.mayFail) {
    endRunAt(run, step.id, `"${step.title}" failed when it was run again. ${entry.reason}`);
    return NO_EVENTS;
  }
  run.progress.rerun = undefined;
  return [{ type: 'drain' }];
}

/** Ends a command that ran again for a retry. That replaces its result, and does not move the run. */
function endRerun(run: RunDraft, step: RunStep, number: number, outcome: CommandOutcome): void {
  const round = enclosingRound(run, step.id);
  const valuesBefore = run.values;
  // The tasks that this returns would move the run, so they are dropped.
  endCommand(run, number, outcome);
  if (!round) return;

  // `endCommand` has also stored the command's result as the result of the current for-each item. That is undone if a
  // later step had given the item its result.
  const itemResultKey = lastResultName(round.step);
  const earlierItemResult = valuesBefore[itemResultKey];
  const cameFromCommand = isSameJson(earlierItemResult, valuesBefore[`steps.${step.name}`]);
  if (!cameFromCommand) run.values = { ...run.values, [itemResultKey]: earlierItemResult };
}

/** Restarts a command that was due when the run stopped. */
function restartCommand(run: RunDraft, step: RunStep): void {
  const isRecheck = step.id === run.progress.rechecking?.step;
  if (isRecheck) {
    // The run orders the recheck again if it is still needed.
    queueTasks(run, dropRecheck(run, step));
    return;
  }
  // A command that runs again for a retry only replaces its result, so its step must not begin again.
  const isRerunForRetry = step.id === run.progress.rerun?.step;
  if (!isRerunForRetry && mustWaitForChecks(run, step)) {
    // Beginning the step again runs the stale checks before its command.
    unmarkStepCurrent(run, step);
    queueTasks(run, [{ do: 'begin', nodeId: step.id }]);
  } else {
    markCommandDue(run, step);
  }
}

/**
 * Applies the report of a retry. Its output replaces the named step's result. If it names an earlier command, that is
 * marked to be run again. Returns why it cannot, if it cannot.
 */
function applyCorrections(run: RunDraft, { step, output }: AgentReport): string | undefined {
  try {
    if (output !== undefined) replaceResult(run, step, output);
  } catch (error) {
    return `The result of "${step.title}" was not replaced. ${messageOf(error)}`;
  }
  if (!isRerunByRetry(run, step)) return undefined;
  const refusal = planRerun(run, step);
  return refusal && `"${step.title}" cannot be run again. ${refusal}`;
}

/** Makes the run live again, and clears the marks and counts that stopped it. */
function reopenRun(run: RunDraft): void {
  const { record, progress } = run;
  // A run whose session was killed still looks live. Ending it first closes the hooks that were under way.
  if (isLive(record)) endRun(run, 'interrupted');
  const resumed = [...(record.resumed ?? []), { at: run.environment.now, after: record.reason }];
  record.resumed = resumed.slice(-MAX_LISTED_RESUMES);
  Object.assign(record, { status: 'running', reason: undefined, failedAt: undefined });
  // If a loop's limit failed the run, that loop may use its whole limit again.
  const loop = loopAtLimit(run);
  if (loop) resetCounts(run, [loop]);
  // `spent` is the mark that `loopAtLimit` reads, so it is cleared only now.
  progress.spent = undefined;

  Object.assign(progress, { resumable: undefined, halted: undefined, refusals: 0, unattended: 0 });
  // At a step that asks the user, the agent may end its turn to wait for the answer.
  const isAtQuestion = currentSteps(run).some(({ asksUser }) => asksUser);
  progress.mayWait = isAtQuestion ? true : undefined;
}

/** Continues from where the run stopped. The hook, step or command that stopped it is done again, and never skipped. */
export function resume(run: RunDraft, corrections?: AgentReport): readonly InternalEvent[] {
  const { record } = run;
  if (!canResume(run)) return refuse(run, `The run is ${record.status} and cannot continue. Start the workflow again.`);
  const refusal = corrections && applyCorrections(run, corrections);
  if (refusal) return refuse(run, refusal);

  reopenRun(run);
  storeInputs(run, corrections?.inputs);
  forgetDirectCalls(run);
  // The user may have changed anything since, so an outcome of a command that began before the stop must not count.
  for (const { step } of dueCommands(run)) restartCommand(run, step);
  startPlannedRerun(run);
  return [{ type: 'drain' }];
}

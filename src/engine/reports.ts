import { messageOf } from '../workflow/errors.ts';
import { listOf, recordOf } from '../workflow/values.ts';
import {
  checkFailedSkillRun,
  checkSkillRun,
  recordSkillAction,
  type SkillOutcome,
  withRecheckCommand,
} from './called-skills.ts';
import { recordDecision } from './ends.ts';
import type { AgentReport, InternalEvent } from './events.ts';
import { NO_EVENTS } from './events.ts';
import { startItems, switchToItem } from './for-each.ts';
import { moveBetweenGroups } from './groups.ts';
import { resetCounts } from './loops.ts';
import { awaitsConditionReport, beginStepWhoseConditionHolds, conditionRefusal, skipStep } from './only-if.ts';
import { isAutomatic, isEnd, needsBranch, type RunStep } from './plan.ts';
import { queueTasks } from './queues.ts';
import { resultOfReport } from './report-results.ts';
import { enclosingRound, hasStarted, type RunDraft, refuse, takesAnyItem, waitingHooks } from './run.ts';
import type { RunState } from './state.ts';
import { addToHistory, failRunAt, failStep, finishStep, including, type StepResult, storeResult } from './steps.ts';
import { canReportNow, unreportedStepsBefore } from './straight-runs.ts';
import type { Task } from './tasks.ts';
import { moveToReported } from './unordered.ts';
import { hookAwaiting } from './verdicts.ts';

export function storeInputs(run: RunDraft, inputs: AgentReport['inputs']): void {
  // The redactor sees all inputs first, because one input may contain the secret of another.
  for (const [name, value] of inputs ?? []) run.environment.redact.learn?.({ [`inputs.${name}`]: value });
  for (const [name, value] of inputs ?? []) {
    run.values = { ...run.values, [`inputs.${name}`]: value };
    // The name is included because it may show that the value is a secret.
    run.record.inputs = { ...run.record.inputs, ...recordOf(run.environment.redact.value({ [name]: value })) };
  }
}

/** The number of the visit to a step that is reported next. All items of a parallel for-each share one visit. */
export const visitOf = ({ progress }: RunState, { id }: RunStep): number => (progress.visits?.[id] ?? 0) + 1;

/**
 * Returns the stages of a report. `drain` does the tasks that are still queued, `routeReport` handles the report's step
 * and verdicts, and `acceptDecision` handles its batched decisions.
 */
export function handleReport(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  run.record.status = 'running';
  storeInputs(run, report.inputs);
  return [{ type: 'drain' }, { type: 'routeReport', report }, { type: 'acceptDecision', report }];
}

/** Decides which comes first: a report's verdicts on hooks, or the step that it names. */
export function routeReport(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  const { verdicts = [], wait } = report;
  // With `--wait`, the agent only says that it will end its turn to ask the user. No step or verdict is handled.
  if (wait) {
    run.progress.mayWait = true;
    return NO_EVENTS;
  }
  const verdictEvents = verdicts.map((verdict): InternalEvent => ({ type: 'verdict', verdict }));
  // The step goes first, since finishing it may fire the hooks that the verdicts are for.
  if (!answersFiredHook(run, report)) return [{ type: 'checkStep', report }, ...verdictEvents];
  return isAboutStep(report) ? [...verdictEvents, { type: 'stepAfterVerdicts', report }] : verdictEvents;
}

function answersFiredHook(run: RunDraft, { verdicts = [] }: AgentReport): boolean {
  // A hook gets its execution number when it fires.
  return verdicts.some((verdict) => verdict.execution !== undefined || hookAwaiting(run, verdict));
}

/** Whether a report says anything about its step. Every report names one, even if it only gives a verdict. */
function isAboutStep({ exit, output, failed, skip, begin }: AgentReport): boolean {
  return exit !== undefined || output !== undefined || Boolean(failed || skip || begin);
}

/** Ignores or refuses a report that does not fit its kind of step, and passes any other to `checkVisit`. */
export function checkStep(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  const { step } = report;
  // An end is passed without a report, so one for it changes nothing.
  if (isEnd(step) && run.record.done.includes(step.id)) return NO_EVENTS;
  const conditionProblem = conditionRefusal(run, report);
  if (conditionProblem) return refuse(run, conditionProblem);
  // Even for a step that Runsheet does itself, the agent must report whether the condition holds.
  if (awaitsConditionReport(run, step)) return checkVisit(run, report);

  // `--begin` says that the step's condition holds. That is no news here, since there is none left to judge.
  if (report.begin) return NO_EVENTS;
  const isDoneByRunsheet = isAutomatic(withRecheckCommand(run, step));
  if (isDoneByRunsheet) return ignoreOrRefuseAutomaticStep(run, step);
  return checkVisit(run, report);
}

/** For a step that takes a report: lets the report through only if it is for a visit that is not yet recorded. */
function checkVisit(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  if (repeatsReportFromToolCall(run, report)) return NO_EVENTS;
  const visitProblem = visitRefusal(run, report);
  if (visitProblem) return refuse(run, visitProblem);

  // In an opened skill, the run may first move to the reported step. The report is then checked again.
  const eventsAfterMove = moveToReported(run, report);
  if (eventsAfterMove) return eventsAfterMove;
  // A new report shows that the agent has moved on, which skips the optional hooks. A repeated one must not.
  if (repeatsLastStep(run, report.step)) return refuseOutOfTurn(run, report.step);
  return [{ type: 'skipOptional' }, { type: 'acceptStep', report }];
}

const repeatsLastStep = (run: RunDraft, step: RunStep): boolean =>
  step.id === run.record.steps.at(-1)?.nodeId && !canReportNow(run, step);

/** Before the start, only a hook on a tool call can be waiting. It does not hold back the report of the start. */
const mustDoHookFirst = (run: RunDraft): boolean => hasStarted(run) && waitingHooks(run).length > 0;

function refuseOutOfTurn(run: RunDraft, { id, title }: RunStep): readonly InternalEvent[] {
  if (mustDoHookFirst(run)) return refuse(run, `The report of "${title}" was not accepted: a hook comes first.`);
  const state = run.record.done.includes(id) ? 'is already reported' : 'is not the next step';
  return refuse(run, `"${title}" ${state}.`);
}

function ignoreOrRefuseAutomaticStep(run: RunDraft, { id, title }: RunStep): readonly InternalEvent[] {
  // The agent may report a command that is due to have it run. The engine's caller runs it, so nothing changes here.
  if (run.record.current.includes(id)) return NO_EVENTS;
  return refuse(run, `Runsheet does "${title}" itself, so it needs no report.`);
}

/** Returns why the report is refused if it is for another visit than the one that is due, or repeats the start. */
function visitRefusal(run: RunDraft, { step, visit }: AgentReport): string | undefined {
  const dueVisit = visitOf(run, step);
  if (visit !== undefined && visit !== dueVisit) {
    const state = visit < dueVisit ? 'is already reported' : 'has not begun';
    return `Visit ${visit} to "${step.title}" ${state}, so this report changed nothing.`;
  }
  // After its context is compacted, an agent may read the opening instruction again and report the start a second time.
  if (step === run.plan.steps[0] && hasStarted(run)) {
    const remedy = 'Only if the user wants to start again, report --cancel and then the start.';
    return `The run is already under way. ${remedy}`;
  }
  return undefined;
}

/**
 * Whether the agent's report only repeats what Runsheet has already recorded from a tool call that it saw. Such a
 * report is not a new visit. The call is removed from `progress.seen`, so that it matches only one report.
 */
function repeatsReportFromToolCall(
  run: RunDraft,
  { step, exit, visit, failed, seen: isFromToolCall }: AgentReport,
): boolean {
  const { progress } = run;
  if (isFromToolCall) return false;
  // The tool call has already counted its visit, so a report that names any other visit is not about that call.
  const lastCountedVisit = visitOf(run, step) - 1;
  if (visit !== undefined && visit !== lastCountedVisit) return false;
  const port = portOf({ step, exit, failed });
  const call = progress.seen?.find((one) => one.step === step.id && one.port === port);
  if (!call) return false;
  progress.seen = progress.seen?.filter((one) => one !== call);
  return true;
}

/** The port by which the run leaves the reported step. */
function portOf({ step, exit, failed }: AgentReport): string | undefined {
  if (failed) return step.failure?.port;
  return needsBranch(step) ? exit?.port : step.exits[0]?.port;
}

function countVisit(run: RunDraft, step: RunStep): void {
  run.progress.visits = { ...run.progress.visits, [step.id]: visitOf(run, step) };
}

/** Counts the steps before a reported one as done. The plan ensures that no hook, join or loop lies between them. */
function finishUnreportedSteps(run: RunDraft, steps: RunStep[], reported: RunStep): void {
  const { record, progress } = run;
  const [first] = steps;
  if (!first) return;
  // Only the first of these steps has a start time. The reported step takes it over, so its duration includes them all.
  progress.begun = progress.begun?.map((one) => (one.step === first.id ? { ...one, step: reported.id } : one));
  for (const step of steps) {
    addToHistory(run, step, { reportedWith: reported.title });
    storeResult(run, step, undefined);
    countVisit(run, step);
    record.done = including(record.done, step.id);
    // A step can go unreported only if it leads to a single next step, so there is no exit to choose.
    const [exit] = step.exits;
    if (!exit) continue;
    recordDecision(run, step, exit);
    for (const { wire, resets = [] } of exit.to) {
      resetCounts(run, resets);
      record.wires = including(record.wires, wire);
    }
  }
  moveBetweenGroups(run, first, reported);
}

/** Begins or ends the reported step, unless the report is out of turn. */
export function acceptStep(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  const { step } = report;
  if (mustDoHookFirst(run) || !canReportNow(run, step)) return refuseOutOfTurn(run, step);
  if (report.begin) {
    noteProgress(run);
    return queueTasks(run, beginStepWhoseConditionHolds(run, step));
  }
  return endReportedStep(run, report);
}

/** Ends the reported step, unless the report is incomplete. */
function endReportedStep(run: RunDraft, report: AgentReport): readonly InternalEvent[] {
  const { step } = report;
  const unreportedSteps = unreportedStepsBefore(run, step);
  let result: StepResult;
  try {
    result = { ...resultOfReport(report), seen: report.seen, covers: unreportedSteps.length || undefined };
  } catch (error) {
    return refuse(run, messageOf(error));
  }
  const itemRefusal = selectReportedItem(run, report);
  if (itemRefusal) return refuse(run, itemRefusal);
  const skillOutcome = skillOutcomeOf(run, report);
  if (skillOutcome.refusal) return refuse(run, skillOutcome.refusal);

  finishUnreportedSteps(run, unreportedSteps, step);
  // All items of a parallel for-each share one visit, so only the report of the last item counts it.
  if (!awaitsOtherItems(run, step)) countVisit(run, step);
  trackStepsEndedByToolCalls(run, report);
  noteProgress(run);
  return queueTasks(run, tasksAfterReport(run, report, result, skillOutcome));
}

/** Whether the step is in a parallel for-each that has more than one item left to report. */
function awaitsOtherItems(run: RunDraft, { id }: RunStep): boolean {
  const round = enclosingRound(run, id);
  return round !== undefined && takesAnyItem(round) && round.left.length > 0;
}

/** Makes the item that a report names the current one. Returns why it cannot, if it cannot. */
function selectReportedItem(run: RunDraft, { step, item }: AgentReport): string | undefined {
  if (item === undefined) {
    if (!awaitsOtherItems(run, step)) return undefined;
    return `The report of "${step.title}" needs --item, with the number of the item that it is for.`;
  }
  // A report counts items from 1, and a round counts them from 0.
  const isExpected = switchToItem(run, enclosingRound(run, step.id), item - 1);
  return isExpected ? undefined : `No report of "${step.title}" is expected for item ${item}.`;
}

/**
 * A tool call can end a step in place of a report. The agent may still type that report, which must not count twice, so
 * such steps are listed. The list is cleared once the agent types a report of its own.
 */
function trackStepsEndedByToolCalls({ progress }: RunDraft, report: AgentReport): void {
  const { step, seen: isFromToolCall } = report;
  if (!isFromToolCall) {
    progress.seen = undefined;
    return;
  }
  const otherSteps = progress.seen?.filter((one) => one.step !== step.id) ?? [];
  progress.seen = [...otherSteps, { step: step.id, port: portOf(report) }];
}

function skillOutcomeOf(run: RunDraft, { step, skip, failed }: AgentReport): SkillOutcome {
  if (skip) return {};
  return failed ? checkFailedSkillRun(run, step) : checkSkillRun(run, step);
}

/** The agent has moved the run on, so the counts that guard against a stuck run start again. */
function noteProgress({ progress }: RunDraft): void {
  progress.refusals = 0;
  progress.unattended = 0;
  progress.mayWait = undefined;
}

/**
 * Skips, fails or finishes the step, or starts the items of a for-each. For a Skill step, `skillOutcome` can make the
 * outcome worse than the agent has reported: the step fails although it is reported as done, or the whole run fails.
 */
function tasksAfterReport(
  run: RunDraft,
  report: AgentReport,
  result: StepResult,
  skillOutcome: SkillOutcome,
): readonly Task[] {
  const { step } = report;
  const { runFailure, failure: stepFailure } = skillOutcome;
  if (report.skip) return skipStep(run, step, result);
  if (step.skill) recordSkillAction(run, step, skillOutcome, result.value);
  if (runFailure) return failRunAt(run, step, { by: 'runsheet', reason: runFailure });
  if (report.failed) return failStep(run, step, result);
  if (stepFailure) return failStep(run, step, { by: 'runsheet', reason: stepFailure, value: stepFailure });
  if (step.forEach) return startItems(run, step, listOf(result.value));
  return finishStep(run, step, needsBranch(step) ? report.exit : step.exits[0], result);
}

/**
 * To save a turn, a report may also carry the branches of the decisions that follow its step. This accepts the first of
 * them as a report of its own, which carries the rest.
 */
export function acceptDecision(run: RunDraft, carrier: AgentReport): readonly InternalEvent[] {
  const [decision, ...laterDecisions] = carrier.decisions ?? [];
  if (!decision) return NO_EVENTS;
  const isDue = run.record.current.includes(decision.step.id) && waitingHooks(run).length === 0;
  if (!isDue) return NO_EVENTS;
  // The reason in a failed report is that of the failure, and not of the decision.
  const reason = carrier.failed ? undefined : carrier.reason;
  const report = { ...decision, decisions: laterDecisions, reason };
  return [...acceptStep(run, report), { type: 'acceptDecision', report }];
}

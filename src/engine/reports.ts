import { messageOf, UserError } from '../workflow/errors.ts';
import { withoutServer } from '../workflow/hooks.ts';
import { listOf, recordOf } from '../workflow/values.ts';
import {
  checkFailedSkillRun,
  checkSkillRun,
  recordSkillAction,
  type SkillOutcome,
  withCalledCheck,
} from './called-skills.ts';
import { recordDecision } from './ends.ts';
import type { AgentReport, InternalEvent, Verdict } from './events.ts';
import { startItems, switchToItem } from './for-each.ts';
import { resetCounts } from './loops.ts';
import { finishHook } from './mcp-hooks.ts';
import { beginJudgedStep, conditionRefusal, isUnjudged, skipStep } from './only-if.ts';
import { isAnsweredByBranch, isAutomatic, needsBranch, type RunStep } from './plan.ts';
import { queueTasks } from './queues.ts';
import { parseItems, parseResult } from './results.ts';
import { enclosingRound, hasStarted, type RunDraft, refuse, type WaitingHook, waitingHooks } from './run.ts';
import type { RunState, Task } from './state.ts';
import { addToHistory, failRunAt, failStep, finishStep, including, type StepResult, storeResult } from './steps.ts';
import { stepsCoveredBy } from './straight-runs.ts';
import { moveToReported } from './unordered.ts';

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
 * A report is handled in stages: `routeReport`, `checkStep`, `acceptStep`, then `acceptDecision` for each batched
 * decision.
 */
export function handleReport(run: RunDraft, report: AgentReport): InternalEvent[] {
  run.record.status = 'running';
  storeInputs(run, report.inputs);
  return [{ type: 'drain' }, { type: 'routeReport', report }, { type: 'acceptDecision', report }];
}

function hookAwaiting(run: RunDraft, verdict: Verdict): WaitingHook | undefined {
  const ofHook = waitingHooks(run).filter(({ hook }) => hook.id === verdict.hook.id);
  if (verdict.execution === undefined) return ofHook[0];
  return ofHook.find(({ execution }) => execution.number === verdict.execution);
}

/** Puts a report's verdicts and its step in order. A verdict alone does not finish a step, since the hook may come before it. */
export function routeReport(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { verdicts = [], exit, output, failed, skip, begin, wait } = report;
  if (wait) {
    run.progress.mayWait = true;
    return [];
  }
  const verdictEvents = verdicts.map((verdict): InternalEvent => ({ type: 'verdict', verdict }));
  const answersHook = verdicts.some((verdict) => verdict.execution !== undefined || hookAwaiting(run, verdict));
  if (!answersHook) return [{ type: 'checkStep', report }, ...verdictEvents];
  const endsStep = exit !== undefined || output !== undefined || failed || skip || begin;
  return endsStep ? [...verdictEvents, { type: 'stepAfterVerdicts', report }] : verdictEvents;
}

/** Ignores or refuses a report that cannot move the run, and passes any other to `acceptStep`. */
export function checkStep(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { record, plan } = run;
  const { step } = report;
  // An end is passed without a report, so one for it changes nothing.
  if (step.exits.length === 0 && record.done.includes(step.id)) return [];
  const refusal = conditionRefusal(run, report);
  if (refusal) return refuse(run, refusal);
  // The step has begun already, or needed no word to begin.
  if (report.begin && !isUnjudged(run, step)) return [];
  if (isAutomatic(withCalledCheck(run, step)) && !isUnjudged(run, step)) {
    // Reporting a command that is due only asks Runsheet to run it.
    if (record.current.includes(step.id)) return [];
    return refuse(run, `Runsheet does "${step.title}" itself, so it needs no report.`);
  }
  if (confirmsSeenCall(run, report)) return [];
  const visit = visitOf(run, step);
  if (report.visit !== undefined && report.visit !== visit) {
    const state = report.visit < visit ? 'is already reported' : 'has not begun';
    return refuse(run, `Visit ${report.visit} to "${step.title}" ${state}, so this report changed nothing.`);
  }
  // After its context is compacted, an agent may read the opening instruction again.
  if (step === plan.steps[0] && hasStarted(run)) {
    const remedy = 'Only if the user wants to start again, report --cancel and then the start.';
    return refuse(run, `The run is already under way. ${remedy}`);
  }
  const moves = moveToReported(run, report);
  if (moves) return moves;
  // A repeated report does not mean that the agent has moved on, so it skips no optional hook.
  const isRepeat = !stepsCoveredBy(run, step) && step.id === record.steps.at(-1)?.nodeId;
  if (isRepeat) return acceptStep(run, report);
  return [{ type: 'skipOptional' }, { type: 'acceptStep', report }];
}

/** An agent that reports every step also reports one that a seen call has finished. That is not a new visit. */
function confirmsSeenCall(run: RunDraft, { step, exit, visit, failed, seen }: AgentReport): boolean {
  const { progress } = run;
  if (seen || (visit !== undefined && visit !== visitOf(run, step) - 1)) return false;
  const port = portOf({ step, exit, failed });
  const call = progress.seen?.find((one) => one.step === step.id && one.port === port);
  if (!call) return false;
  progress.seen = progress.seen?.filter((one) => one !== call);
  return true;
}

function portOf({ step, exit, failed }: AgentReport): string | undefined {
  if (failed) return step.failure?.port;
  return needsBranch(step) ? exit?.port : step.exits[0]?.port;
}

function countVisit(run: RunDraft, step: RunStep): void {
  run.progress.visits = { ...run.progress.visits, [step.id]: visitOf(run, step) };
}

/** Counts the steps before a reported one as done. The plan ensures that no hook, join or loop lies between them. */
function coverSteps(run: RunDraft, covered: RunStep[], reported: RunStep): void {
  const { record, progress } = run;
  // Only the time for all of them is known, so it goes to the reported step.
  progress.begun = progress.begun?.map((one) => (one.step === covered[0]?.id ? { ...one, step: reported.id } : one));
  for (const step of covered) {
    addToHistory(run, step, { reportedWith: reported.title });
    storeResult(run, step, undefined);
    countVisit(run, step);
    record.done = including(record.done, step.id);
    const [exit] = step.exits;
    if (!exit) continue;
    recordDecision(run, step, exit);
    for (const { wire, resets = [] } of exit.to) {
      resetCounts(run, resets);
      record.wires = including(record.wires, wire);
    }
  }
}

/** Finishes or fails the reported step, unless the report is out of turn or incomplete. */
export function acceptStep(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { record, progress } = run;
  const { step, item } = report;
  const { id, title } = step;
  if (hasStarted(run) && waitingHooks(run).length > 0) {
    return refuse(run, `The report of "${title}" was not accepted: a hook comes first.`);
  }
  const covered = stepsCoveredBy(run, step);
  if (!covered) {
    return refuse(run, `"${title}" ${record.done.includes(id) ? 'is already reported' : 'is not the next step'}.`);
  }
  if (report.begin) {
    noteProgress(run);
    return queueTasks(run, beginJudgedStep(run, step));
  }
  let result: StepResult;
  try {
    result = { ...resultOfReport(report), seen: report.seen, covers: covered.length || undefined };
  } catch (error) {
    return refuse(run, `The report of "${title}" ${messageOf(error)}`);
  }
  const round = enclosingRound(run, id);
  const hasOtherItems = round?.isOpen && round.left.length > 0;
  if (item === undefined && hasOtherItems) {
    return refuse(run, `The report of "${title}" needs --item, with the number of the item that it is for.`);
  }
  if (item !== undefined && !switchToItem(run, round, item - 1)) {
    return refuse(run, `No report of "${title}" is expected for item ${item}.`);
  }
  const called = skillOutcomeOf(run, report);
  if (called.refusal) return refuse(run, called.refusal);
  coverSteps(run, covered, step);
  if (!hasOtherItems) countVisit(run, step);
  const seenBefore = progress.seen?.filter((one) => one.step !== id) ?? [];
  progress.seen = report.seen ? [...seenBefore, { step: id, port: portOf(report) }] : undefined;
  noteProgress(run);
  return queueTasks(run, tasksAfterReport(run, report, result, called));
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

function tasksAfterReport(run: RunDraft, report: AgentReport, result: StepResult, called: SkillOutcome): Task[] {
  const { step } = report;
  if (report.skip) return skipStep(run, step, result);
  if (step.skill) recordSkillAction(run, step, called, result.value);
  if (called.runFailure) return failRunAt(run, step, { by: 'runsheet', reason: called.runFailure });
  if (report.failed) return failStep(run, step, result);
  if (called.failure) return failStep(run, step, { by: 'runsheet', reason: called.failure, value: called.failure });
  if (step.forEach) return startItems(run, step, listOf(result.value));
  return finishStep(run, step, needsBranch(step) ? report.exit : step.exits[0], result);
}

/** Throws if the report lacks something. The error's message completes the sentence 'The report of "STEP" …'. */
function resultOfReport({ step, exit, output, failed, skip, reason, decisions = [] }: AgentReport): StepResult {
  const { outputs, forEach } = step;
  if (skip) return { reason };
  if (failed) return { output, reason, value: output ?? reason ?? '' };
  if (needsBranch(step) && !exit) throw new UserError('invalid', 'needs --branch.');
  let value: unknown = output;
  if (isAnsweredByBranch(step) && (step.needsOutput || step.wantsOutput)) value ??= exit?.label;
  if (step.needsOutput && value === undefined) {
    throw new UserError('invalid', `needs --output, ${forEach ? 'with the list' : 'which the run uses'}.`);
  }
  try {
    if (outputs && output !== undefined) value = parseResult(outputs, output);
    if (forEach) value = parseItems(output);
  } catch (error) {
    throw new UserError('invalid', `has an --output that is not valid. ${messageOf(error)}`);
  }
  // With several branches in one report, the reason is for the last.
  const branch = needsBranch(step) ? exit?.label : undefined;
  return { output, value, branch, reason: decisions.length === 0 ? reason : undefined };
}

/** Applies the next batched decision. It is ignored if the run has not reached it, as when a hook comes first. */
export function acceptDecision(
  run: RunDraft,
  { decisions: [first, ...decisions] = [], reason, failed }: AgentReport,
): InternalEvent[] {
  if (!first || !run.record.current.includes(first.step.id) || waitingHooks(run).length > 0) return [];
  const report = { ...first, decisions, reason: failed ? undefined : reason };
  return [...acceptStep(run, report), { type: 'acceptDecision', report }];
}

export function acceptVerdict(run: RunDraft, verdict: Verdict): InternalEvent[] {
  const { hook, passes, reason = '' } = verdict;
  const waiting = hookAwaiting(run, verdict);
  if (!waiting) {
    const subject = verdict.execution === undefined ? 'The hook' : `Execution ${verdict.execution} of the hook`;
    return refuse(run, `${subject} "${hook.name}" is not waiting for a verdict.`);
  }
  const { queue, execution } = waiting;
  // The earliest call is used, because a later one may be needed by a hook that fired later.
  const [call] = queue.calls;
  if (passes && !call) {
    const cause = `no successful call of its own to ${hook.agent?.tools.join(' or ')} has been seen since it was triggered`;
    const limit = `Calls are not seen in a sub-agent, or in a resumed session until /${run.plan.name} is run again.`;
    return refuse(run, `The hook "${hook.name}" cannot pass: ${cause}. ${limit}`);
  }
  for (const other of run.progress.queues) other.calls = other.calls.filter(({ id }) => id !== call?.id);
  const error = `The agent's verdict is fail${reason && `: ${JSON.stringify(reason)}`}.`;
  const seen = call ? { ...execution, tool: withoutServer(call.tool), parameters: call.parameters } : execution;
  const result = call?.result;
  finishHook(run, queue, seen, passes ? { status: 'passed', result } : { status: 'failed', result, error });
  run.progress.refusals = 0;
  return [{ type: 'drain' }];
}

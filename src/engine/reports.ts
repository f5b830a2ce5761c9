import { messageOf, UserError } from '../workflow/errors.ts';
import { withoutServer } from '../workflow/hooks.ts';
import { listOf, recordOf } from '../workflow/values.ts';
import { checkSkillRun } from './called-skills.ts';
import type { AgentReport, InternalEvent, Verdict } from './events.ts';
import { startItems, switchToItem } from './for-each.ts';
import { finishHook } from './mcp-hooks.ts';
import { isAutomatic, needsBranch, type RunStep } from './plan.ts';
import { queueTasks } from './queues.ts';
import { parseItems, parseResult } from './results.ts';
import { enclosingRound, hasStarted, type RunDraft, refuse, type WaitingHook, waitingHooks } from './run.ts';
import type { RunState } from './state.ts';
import { failStep, finishStep, type StepResult } from './steps.ts';
import { moveToReported } from './unordered.ts';

export function storeInputs(run: RunDraft, inputs: AgentReport['inputs']): void {
  // One input may repeat the secret of another.
  for (const [name, value] of inputs ?? []) run.environment.redact.learn?.({ [`inputs.${name}`]: value });
  for (const [name, value] of inputs ?? []) {
    run.values = { ...run.values, [`inputs.${name}`]: value };
    // With its name, since that may say that it is a secret.
    run.record.inputs = { ...run.record.inputs, ...recordOf(run.environment.redact.value({ [name]: value })) };
  }
}

/** The number of the visit to a step that is reported next. All items of a parallel for-each share one visit. */
export const visitOf = ({ progress }: RunState, { id }: RunStep): number => (progress.visits?.[id] ?? 0) + 1;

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

/** A verdict on a waiting hook does not say that its step is done: the hook may be one that comes before it. */
export function routeReport(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { verdicts = [], exit, output, failed, wait } = report;
  if (wait) {
    run.progress.mayWait = true;
    return [];
  }
  const judging = verdicts.map((verdict): InternalEvent => ({ type: 'verdict', verdict }));
  const isAnswer = verdicts.some((verdict) => verdict.execution !== undefined || hookAwaiting(run, verdict));
  if (!isAnswer) return [{ type: 'checkStep', report }, ...judging];
  const endsStep = exit !== undefined || output !== undefined || failed;
  return endsStep ? [...judging, { type: 'stepAfterVerdicts', report }] : judging;
}

export function checkStep(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { record, plan } = run;
  const { step } = report;
  // An end is passed without a report, so one for it changes nothing.
  if (step.exits.length === 0 && record.done.includes(step.id)) return [];
  if (isAutomatic(step)) {
    // Of a command that is due, the report only asks how far it is.
    if (record.current.includes(step.id)) return [];
    return refuse(run, `Runsheet does "${step.title}" itself, and takes no report of it.`);
  }
  const visit = visitOf(run, step);
  if (report.visit !== undefined && report.visit !== visit) {
    const state = report.visit < visit ? 'is already reported' : 'has not begun';
    return refuse(run, `Visit ${report.visit} to "${step.title}" ${state}, so this report changed nothing.`);
  }
  // After its context is compacted, an agent may read the opening instruction again.
  if (step === plan.steps[0] && hasStarted(run)) {
    const remedy = 'Only if the user wants it begun anew, report --cancel and then the start.';
    return refuse(run, `The run is already under way. ${remedy}`);
  }
  const moves = moveToReported(run, report);
  if (moves) return moves;
  const isUpcoming = record.current.includes(step.id) || step.id !== record.steps.at(-1)?.nodeId;
  return isUpcoming ? [{ type: 'skipOptional' }, { type: 'acceptStep', report }] : acceptStep(run, report);
}

export function acceptStep(run: RunDraft, report: AgentReport): InternalEvent[] {
  const { record, progress } = run;
  const { step, item } = report;
  const { id, title } = step;
  if (hasStarted(run) && waitingHooks(run).length > 0) {
    return refuse(run, `The report of "${title}" was not taken: a hook comes first.`);
  }
  if (!record.current.includes(id)) {
    return refuse(run, `"${title}" ${record.done.includes(id) ? 'is already reported' : 'is not the next step'}.`);
  }
  let ending: StepResult;
  try {
    ending = resultOfReport(report);
  } catch (error) {
    return refuse(run, `The report of "${title}" ${messageOf(error)}`);
  }
  const round = enclosingRound(run, id);
  const hasOtherItems = round?.isOpen && round.left.length > 0;
  if (item === undefined && hasOtherItems) {
    return refuse(run, `The report of "${title}" needs --item, with the number of the item that it is for.`);
  }
  if (item !== undefined && !switchToItem(run, round, item - 1)) {
    return refuse(run, `No report of "${title}" is awaited for item ${item}.`);
  }
  const called = report.failed ? {} : checkSkillRun(run, step);
  if (called.refusal) return refuse(run, called.refusal);
  if (!hasOtherItems) progress.visits = { ...progress.visits, [id]: visitOf(run, step) };
  progress.refusals = 0;
  progress.unattended = 0;
  progress.mayWait = undefined;
  if (report.failed) return queueTasks(run, failStep(run, step, ending));
  if (called.failure) {
    return queueTasks(run, failStep(run, step, { by: 'runsheet', reason: called.failure, value: called.failure }));
  }
  if (step.forEach) return queueTasks(run, startItems(run, step, listOf(ending.value)));
  return queueTasks(run, finishStep(run, step, needsBranch(step) ? report.exit : step.exits[0], ending));
}

/** Throws the rest of a sentence that says why the report does not fit its step. */
function resultOfReport({ step, exit, output, failed, reason, decisions = [] }: AgentReport): StepResult {
  const { outputs, forEach } = step;
  if (failed) return { output, reason, value: output ?? reason ?? '' };
  if (needsBranch(step) && !exit) throw new UserError('invalid', 'needs --branch.');
  if (step.needsOutput && output === undefined) {
    throw new UserError('invalid', `needs --output, ${forEach ? 'with the list' : 'which the run uses'}.`);
  }
  let value: unknown = output;
  try {
    if (outputs) value = parseResult(outputs, output ?? '');
    if (forEach) value = parseItems(output);
  } catch (error) {
    throw new UserError('invalid', `has an --output that does not fit. ${messageOf(error)}`);
  }
  // With several branches in one report, the reason is for the last.
  const branch = needsBranch(step) ? exit?.label : undefined;
  return { output, value, branch, reason: decisions.length === 0 ? reason : undefined };
}

/** A decision that a report carries is left for later if it is not yet due, as when a hook has come between. */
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
    return refuse(run, `${subject} "${hook.name}" awaits no verdict.`);
  }
  const { queue, execution } = waiting;
  // The earliest, since any later call could also serve a hook that was triggered later.
  const [call] = queue.calls;
  if (passes && !call) {
    const cause = `no successful call of its own to ${hook.agent?.tools.join(' or ')} has been seen since it was triggered`;
    const limit = `Calls are not seen in a sub-agent, or in a resumed session until /${run.plan.name} is run again.`;
    return refuse(run, `The hook "${hook.name}" cannot pass: ${cause}. ${limit}`);
  }
  for (const other of run.progress.queues) other.calls = other.calls.filter(({ id }) => id !== call?.id);
  const error = `The agent's verdict is fail${reason && `: ${JSON.stringify(reason)}`}.`;
  const seen = call ? { ...execution, tool: withoutServer(call.tool), parameters: call.parameters } : execution;
  finishHook(run, queue, seen, {
    result: call?.result,
    ...(passes ? { status: 'passed' } : { status: 'failed', error }),
  });
  run.progress.refusals = 0;
  return [{ type: 'drain' }];
}

// Applies a report, or the outcome of a command, to the session's run.

import type { AgentReport, CommandOutcome, RunEvent } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { canResume, canRetry } from '../engine/recovery.ts';
import { hasStarted, lastEntryNumber } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { agentOf } from './agents/index.ts';
import { isTrackedSkill } from './agents/plan-paths.ts';
import { agentSkillFolders } from './agents/skill-folders.ts';
import { failedCommandLines } from './command-log.ts';
import { dispatch } from './dispatch.ts';
import { refusalForMissingHooks } from './missing-hooks.ts';
import { readNote } from './notes.ts';
import { findPlanLocation, notePlanLocation } from './places.ts';
import { notExportedHere } from './plans.ts';
import { isPlainReport, parseReport, type StepArguments } from './report-arguments.ts';
import { hasMadeUpSessionId, type RunKey, runKeyOf } from './run-paths.ts';
import { type RunLocation, type RunSession, withSession } from './session.ts';
import { resumeMovedRun, startRun } from './start.ts';
import { replyOf, type StepReply, warnOfMissingHooks } from './step-reply.ts';
import type { OpenRun } from './store.ts';
import { takeOverMovedRun } from './take-over.ts';

/**
 * The folder of the tracked Agent Skill that the agent has probably loaded. Returns undefined for Claude Code, which
 * has its own kind of skill. An agent that gives no session id is assumed to read Agent Skills.
 */
function loadedAgentSkill(folder: string, key: RunKey): string | undefined {
  const readsAgentSkills = hasMadeUpSessionId(key) || agentOf(key)?.target === 'agent-skill';
  return readsAgentSkills ? agentSkillFolders(folder, key.name).find(isTrackedSkill) : undefined;
}

/**
 * Finds the project and the skill of the run `runName`. `namedSkill` is the folder that a first report gives with
 * `--skill`. It is stored in the session's note for later reports, unless a hook has already written that note.
 */
export function locateRun(folder: string, runName: string, namedSkill?: string): RunLocation {
  const key = runKeyOf(runName);
  if (!key) throw new UserError('invalid', `"${runName}" is not a run. Copy it from the workflow's first report.`);
  const hasNote = readNote(key) !== undefined;
  // A note already says where the run's export is, so the skill is guessed only without one.
  const skill = hasNote ? namedSkill : (namedSkill ?? loadedAgentSkill(folder, key));
  const planLocation = findPlanLocation(folder, key, skill);
  if (!planLocation) throw notExportedHere(key.name);
  if (namedSkill && !hasNote) notePlanLocation(key, planLocation);
  return { ...planLocation, key, folder };
}

/** Applies the agent's report to the run `runName`, and fires the hooks that it triggers. */
export async function submitReport(folder: string, runName: string, typed: StepArguments): Promise<StepReply> {
  const place = locateRun(folder, runName, typed.skill);
  if (typed.resume) await takeOverMovedRun(place, typed.resume);
  return withSession(place, (session) => submitToSession(place, session, typed));
}

/** Decides whether the report resumes a run from another session, starts a run, or belongs to the session's run. */
async function submitToSession(place: RunLocation, session: RunSession, typed: StepArguments): Promise<StepReply> {
  const { plan, run } = session;
  // This comes before parsing, because the report may name a step that a later export has removed.
  const outdatedReply = run && replyIfExportedWithOtherSteps(run, typed);
  if (outdatedReply) return outdatedReply;
  const report = parseReport(plan, typed);
  // `run --resume` has moved the run to this session, whose first report continues it.
  if (run?.isMoved) return resumeMovedRun(place, run);
  if (startsRun(session, report, typed)) return startRun(place, session, report);
  return applyReport(place.key, session, report, typed);
}

/**
 * A run cannot continue once its workflow has been exported with other steps. An attempt to resume it throws, and the
 * report of a step gets a reply that says how the run ended. Returns undefined for any other report or run.
 */
function replyIfExportedWithOtherSteps(run: OpenRun, typed: StepArguments): StepReply | undefined {
  if (!run.isOutdated) return undefined;
  const isWaitingToResume = run.isMoved === true;
  const asksToResume = typed.retry || isWaitingToResume;
  // A run that could not be resumed in any case gets its usual refusal, which does not blame the export.
  if (asksToResume && canResume(run)) {
    const cause = 'the workflow has been exported with other steps since it began';
    throw new UserError('failed', `The run cannot continue: ${cause}. Tell the user to start the workflow again.`);
  }
  const reportsLaterStep = typed.node !== 'start' && isPlainReport(typed);
  return reportsLaterStep ? replyOf(run, lastEntryNumber(run.record)) : undefined;
}

/** Retries, cancels or advances the session's run, as the report asks. */
async function applyReport(
  key: RunKey,
  session: RunSession,
  report: AgentReport,
  typed: StepArguments,
): Promise<StepReply> {
  const { plan } = session;
  assertRunIsNotGone(session);
  // The agent can cancel or wait even if its hooks are not running.
  if (!typed.cancel && !typed.wait) assertNeededHooksRun(key, plan);
  if (typed.retry) return retryRun(session.run, report);
  const run = session.run ?? (await session.beginRun());
  if (typed.cancel) return cancelRun(run, typed);
  return applyEvent(run, { type: 'report', report }, typed);
}

/** A report to a run that is gone must not begin another, or the agent would be told to do the workflow again. */
function assertRunIsNotGone({ run, hadEarlierRun }: RunSession): void {
  if (run || !hadEarlierRun) return;
  const cause = 'This session no longer has a run: another session has resumed it, or history has dropped it.';
  throw new UserError('failed', `${cause} Do no more of the workflow, and tell the user.`);
}

function assertNeededHooksRun(key: RunKey, plan: RunPlan): void {
  const refusal = refusalForMissingHooks(key, plan);
  if (refusal) throw new UserError('failed', `The run cannot continue. Tell the user: ${refusal}`);
}

/** A plain report of the first step starts a run, unless one is already under way. */
function startsRun({ plan, run }: RunSession, report: AgentReport, typed: StepArguments): boolean {
  const isUnderWay = run && isLive(run.record) && hasStarted(run);
  return report.step === plan.steps[0] && isPlainReport(typed) && !isUnderWay;
}

async function cancelRun(run: OpenRun, typed: StepArguments): Promise<StepReply> {
  const reply = await applyEvent(run, { type: 'cancel', reason: typed.reason }, typed);
  // The run ends as the agent asked, so the command has not failed.
  return { ...reply, hasFailed: false };
}

/** Gives the run the event, and builds the reply. After `--wait`, the reply lets the agent stop and ask the user. */
async function applyEvent(run: OpenRun, event: RunEvent, { wait }: StepArguments): Promise<StepReply> {
  const mayAskUser = wait && isLive(run.record);
  const lastEntryBefore = lastEntryNumber(run.record);
  await dispatch(run, event);
  const notes = warnOfMissingHooks(run, { isStart: false });
  if (!mayAskUser) return replyOf(run, lastEntryBefore, { notes });
  const next = ['You may now end your turn to ask the user. Then continue, and report as usual.'];
  return replyOf(run, lastEntryBefore, { notes, next });
}

async function retryRun(run: OpenRun | undefined, report: AgentReport): Promise<StepReply> {
  if (!run || !canRetry(run)) {
    const isResumable = run && !isLive(run.record) && canResume(run);
    const remedy = isResumable ? ' Only the user can continue it, with runsheet run FILE --resume.' : '';
    const status = run?.record.status ?? 'not begun';
    throw new UserError('invalid', `There is nothing to try again: the run is ${status}.${remedy}`);
  }
  // This loads the workflow reader, which most reports do not need.
  const { unexportedEdits } = await import('./unexported.ts');
  const warning = unexportedEdits(run);
  const lastEntryBefore = lastEntryNumber(run.record);
  await dispatch(run, { type: 'resume', corrections: report });
  const notes = warnOfMissingHooks(run, { isStart: false });
  if (warning) notes.unshift(warning);
  return replyOf(run, lastEntryBefore, { notes });
}

/**
 * Applies the outcome of the due command that has this `number`. `outcome` is undefined if another process has already
 * run the command.
 */
export function submitCommandOutcome(
  place: RunLocation,
  runId: string,
  number: number,
  outcome?: CommandOutcome,
): Promise<StepReply> {
  return withSession(place, async ({ run }) => {
    if (run?.record.id !== runId) throw new UserError('failed', 'The run that the command was for is over.');
    const lastEntryBefore = lastEntryNumber(run.record);
    if (!outcome) return replyOf(run, lastEntryBefore);
    await dispatch(run, { type: 'commandEnded', number, outcome });
    // The command's own entry is the first of the new ones.
    const commandEntry = run.record.steps.find((entry) => (entry.number ?? 0) > lastEntryBefore);
    const log = commandEntry?.failed ? failedCommandLines(run, number, outcome) : [];
    return replyOf(run, lastEntryBefore, { log });
  });
}

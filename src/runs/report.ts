import type { AgentReport, CommandOutcome, RunEvent } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { canResume, canRetry } from '../engine/recovery.ts';
import { hasStarted } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { agentOf } from './agents/index.ts';
import { failedCommandLines } from './command-log.ts';
import { dispatch } from './dispatch.ts';
import { hasEnded } from './history.ts';
import { findMissingHooks } from './missing-hooks.ts';
import { readNote, writeNote } from './notes.ts';
import { homeOf, runFile, trackedAgentSkill } from './places.ts';
import { recapLines } from './recap.ts';
import { automaticLines, nextLines, outcomeLines } from './replies.ts';
import { assertInputs, parseReport, type StepArguments } from './report-arguments.ts';
import { hasOwnSessionId, runKeyOf } from './run-paths.ts';
import { type RunLocation, type RunSession, withSession } from './session.ts';
import { checkTrust } from './start.ts';
import { notExportedHere, type OpenRun } from './store.ts';
import { takeOverMovedRun } from './take-over.ts';

const WITHOUT_ENFORCEMENT = 'If they want it done without enforcement, follow the skill as if runsheet were not found.';

export interface StepReply {
  /** What happened, and what to do next. */
  lines: string[];
  /** Only the lines that say what happened. */
  outcomes: string[];
  /** Why the report was refused. */
  refusal?: string;
  hasFailed: boolean;
}

/** `skill` is the folder that a first report names. It is noted for the later ones, if no hook has done that. */
export function locateRun(folder: string, runName: string, skill?: string): RunLocation {
  const key = runKeyOf(runName);
  if (!key) throw new UserError('invalid', `"${runName}" is not a run. Copy it from the workflow's first report.`);
  const readsAgentSkills = hasOwnSessionId(key) || agentOf(key)?.target === 'agent-skill';
  const loaded = readsAgentSkills && !readNote(key) ? trackedAgentSkill(folder, key.name) : undefined;
  const home = homeOf(folder, key, skill ?? loaded);
  if (!home) throw notExportedHere(key.name);
  if (skill && !readNote(key))
    writeNote(key, { ...home, file: runFile(home.root, key), allowed: [], loadedIn: 'none' });
  return { ...home, key, folder };
}

export const lastEntryNumber = ({ record }: OpenRun): number => record.steps.at(-1)?.number ?? 0;

interface ReplyParts {
  /** These come first. */
  notes?: string[];
  /** What the command that has just failed printed. */
  log?: string[];
  next?: string[];
}

function replyOf(run: OpenRun, since: number, { notes = [], log, next = nextLines(run) }: ReplyParts = {}): StepReply {
  const outcomes = [...notes, ...outcomeLines(run), ...automaticLines(run, since, log)];
  const hasFailed = !isLive(run.record) && run.record.status !== 'completed';
  return { lines: [...outcomes, ...next], outcomes, refusal: run.refusal, hasFailed };
}

/** Applies the agent's report to the run `runName`, and fires the hooks that it triggers. */
export async function submitReport(folder: string, runName: string, typed: StepArguments): Promise<StepReply> {
  const place = locateRun(folder, runName, typed.skill);
  if (typed.resume) await takeOverMovedRun(place, typed.resume);
  return withSession(place, async (session) => {
    const { plan, run: latest } = session;
    // The report may name a step that a later export has removed, so this comes first.
    if (latest && (typed.retry || latest.isMoved)) assertSameSteps(latest);
    const report = parseReport(plan, typed);

    if (latest?.isMoved) return resumeMovedRun(place, session, latest);
    if (startsRun(session, report, typed)) return startRun(place, session, report);
    const obstacle = typed.cancel || typed.wait ? undefined : obstacleFor(place, plan);
    if (obstacle) throw new UserError('failed', `The run cannot continue. Tell the user: ${obstacle}`);
    if (typed.retry) return retryRun(latest, report);
    const run = latest ?? (await session.beginRun());
    if (typed.cancel) return cancelRun(run, typed);
    return applyEvent(run, { type: 'report', report }, typed);
  });
}

/** A plain report of the first step starts a run, unless one is already under way. */
function startsRun({ plan, run }: RunSession, report: AgentReport, typed: StepArguments): boolean {
  const hasOtherPurpose = report.verdicts?.length || typed.wait || typed.cancel || typed.retry;
  const isUnderWay = run && isLive(run.record) && hasStarted(run);
  return report.step === plan.steps[0] && !hasOtherPurpose && !isUnderWay;
}

async function cancelRun(run: OpenRun, typed: StepArguments): Promise<StepReply> {
  const reply = await applyEvent(run, { type: 'cancel', reason: typed.reason }, typed);
  // The run ends as the agent asked, so the command has not failed.
  return { ...reply, hasFailed: false };
}

async function applyEvent(run: OpenRun, event: RunEvent, { wait }: StepArguments): Promise<StepReply> {
  const mayAskUser = wait && isLive(run.record);
  const since = lastEntryNumber(run);
  await dispatch(run, event);
  const notes = missingHookWarnings(run, false);
  if (!mayAskUser) return replyOf(run, since, { notes });
  const next = ['You may now end your turn to ask the user. Then continue, and report as usual.'];
  return replyOf(run, since, { notes, next });
}

async function retryRun(run: OpenRun | undefined, report: AgentReport): Promise<StepReply> {
  if (!run || !canRetry(run)) {
    const isResumable = run && !isLive(run.record) && canResume(run);
    const remedy = isResumable ? ' Only the user can continue it, with runsheet run FILE --resume.' : '';
    const status = run?.record.status ?? 'not begun';
    throw new UserError('invalid', `There is nothing to try again: the run is ${status}.${remedy}`);
  }
  // This loads the workflow reader, which no other report needs.
  const { unexportedEdits } = await import('./unexported.ts');
  const warning = unexportedEdits(run);
  const since = lastEntryNumber(run);
  await dispatch(run, { type: 'resume', corrections: report });
  return replyOf(run, since, { notes: [...(warning ? [warning] : []), ...missingHookWarnings(run, false)] });
}

function assertSameSteps(run: OpenRun): void {
  if (!run.isOutdated || !canResume(run)) return;
  const cause = 'the workflow has been exported with other steps since it began';
  throw new UserError('failed', `The run cannot continue: ${cause}. Tell the user to start the workflow again.`);
}

export function storedInputs({ plan, values }: OpenRun): Map<string, string> {
  const given = plan.inputs.filter(({ name }) => values[`inputs.${name}`] !== undefined);
  return new Map(given.map(({ name }) => [name, String(values[`inputs.${name}`])]));
}

async function startRun(place: RunLocation, session: RunSession, reported: AgentReport): Promise<StepReply> {
  const { plan, run: latest } = session;
  // The inputs that the user gave to Runsheet count, and not the model's copy of them.
  const givenAtLaunch = latest && isLive(latest.record) ? storedInputs(latest) : [];
  const report = { ...reported, inputs: new Map([...(reported.inputs ?? []), ...givenAtLaunch]) };
  const { refusals, warnings } = await checkTrust(place, plan);
  const obstacle = obstacleFor(place, plan);
  if (obstacle) refusals.push(obstacle);
  const mayStart = refusals.length === 0;
  if (mayStart) assertInputs(plan, report);
  // The agent's hook may have begun the run before the agent reports its start.
  const run = latest && isLive(latest.record) ? latest : await session.beginRun();
  if (!mayStart) {
    // Without a failed run, the guard would keep demanding a start that the agent cannot make.
    await dispatch(run, { type: 'fail', reason: `It was not started. ${refusals.join(' ')}` });
    return refusedStart(refusals, obstacle ? [WITHOUT_ENFORCEMENT] : []);
  }
  const since = lastEntryNumber(run);
  await dispatch(run, { type: 'report', report });
  return replyOf(run, since, { notes: [...warnings, ...missingHookWarnings(run, true)] });
}

/** Continues the run that `run --resume` has moved to this session. Trust is checked as for a start. */
async function resumeMovedRun(place: RunLocation, { plan }: RunSession, run: OpenRun): Promise<StepReply> {
  const { refusals, warnings } = await checkTrust(place, plan);
  const obstacle = obstacleFor(place, plan);
  if (obstacle) refusals.push(obstacle);
  if (refusals.length > 0) return refusedStart(refusals);
  const since = lastEntryNumber(run);
  const recap = recapLines(run);
  run.isMoved = undefined;
  // Not every agent tells its process, and that of the earlier session would show the run as interrupted.
  if (hasEnded(run.runner)) run.runner = undefined;
  await dispatch(run, { type: 'resume' });
  // A run that stopped before its start was reported has nothing to recap.
  if (!hasStarted(run)) return replyOf(run, since);
  return replyOf(run, since, { notes: [...recap, ...warnings, ...missingHookWarnings(run, true)] });
}

function refusedStart(refusals: string[], otherWays: string[] = []): StepReply {
  const lines = [
    'Do none of the workflow. Tell the user, and report the start again once they have fixed that.',
    ...otherWays,
  ];
  const refusal = ['The run was not started.', ...refusals].join('\n');
  return { lines, outcomes: [], refusal, hasFailed: true };
}

/** Why the run would pass over a required check, since the agent's hooks are not running. */
function obstacleFor({ key }: RunLocation, plan: RunPlan): string | undefined {
  const missing = findMissingHooks(key, plan);
  return missing?.obstacle && `${missing.obstacle} ${missing.text}`;
}

/** Warns once if some of the agent's hooks are missing, and every time if none run. */
function missingHookWarnings(run: OpenRun, isStart: boolean): string[] {
  const missing = isLive(run.record) ? findMissingHooks(run.key, run.plan) : undefined;
  if (!missing || !(isStart || missing.isRepeated)) return [];
  run.record = { ...run.record, unwatched: missing.text };
  return [`Tell the user: ${missing.text}`];
}

/** Applies a command's outcome. `outcome` is undefined if another process has already run the command. */
export function submitCommandOutcome(
  place: RunLocation,
  runId: string,
  number: number,
  outcome?: CommandOutcome,
): Promise<StepReply> {
  return withSession(place, async ({ run }) => {
    if (run?.record.id !== runId) throw new UserError('failed', 'The run that the command was for is over.');
    const since = lastEntryNumber(run);
    if (!outcome) return replyOf(run, since);
    await dispatch(run, { type: 'commandEnded', number, outcome });
    const entry = run.record.steps.find((one) => (one.number ?? 0) > since);
    return replyOf(run, since, { log: entry?.failed ? failedCommandLines(run, number, outcome) : [] });
  });
}

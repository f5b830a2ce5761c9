// Handles a session's first report, which starts a run or continues one that was moved to the session.
import type { AgentReport } from '../engine/events.ts';
import type { RunPlan } from '../engine/plan.ts';
import { hasStarted, lastEntryNumber } from '../engine/run.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch } from './dispatch.ts';
import { hasEnded } from './history.ts';
import { refusalForMissingHooks } from './missing-hooks.ts';
import { recapLines } from './recap.ts';
import { assertInputs } from './report-arguments.ts';
import type { RunLocation, RunSession } from './session.ts';
import { replyOf, type StepReply, warnOfMissingHooks } from './step-reply.ts';
import type { OpenRun } from './store.ts';
import { checkTrust, type TrustCheck } from './trust-checks.ts';

const WITHOUT_ENFORCEMENT = 'If they want it done without enforcement, follow the skill as if runsheet were not found.';

export function storedInputs({ plan, values }: OpenRun): Map<string, string> {
  const given = plan.inputs.filter(({ name }) => values[`inputs.${name}`] !== undefined);
  return new Map(given.map(({ name }) => [name, String(values[`inputs.${name}`])]));
}

/** Checks the user's trust, and that the agent's hooks run if the plan needs them. */
async function checkStart(place: RunLocation, plan: RunPlan): Promise<TrustCheck & { lacksHooks: boolean }> {
  const { refusals, warnings } = await checkTrust(place, plan);
  const hooksRefusal = refusalForMissingHooks(place.key, plan);
  if (hooksRefusal) refusals.push(hooksRefusal);
  return { refusals, warnings, lacksHooks: hooksRefusal !== undefined };
}

function refusedStart(refusals: string[], alternatives: string[] = []): StepReply {
  const lines = [
    'Do none of the workflow. Tell the user, and report the start again once they have fixed that.',
    ...alternatives,
  ];
  const refusal = ['The run was not started.', ...refusals].join('\n');
  return { lines, outcomes: [], refusal, hasFailed: true };
}

export async function startRun(place: RunLocation, session: RunSession, reported: AgentReport): Promise<StepReply> {
  const { plan } = session;
  // A launch or the agent's hook may have begun the run before the agent reports its start.
  const begun = session.run && isLive(session.run.record) ? session.run : undefined;
  // The inputs that the user gave to Runsheet count, and not the model's copy of them.
  const givenAtLaunch = begun ? storedInputs(begun) : [];
  const report = { ...reported, inputs: new Map([...(reported.inputs ?? []), ...givenAtLaunch]) };

  const { refusals, warnings, lacksHooks } = await checkStart(place, plan);
  if (refusals.length > 0) {
    // Without a failed run, the guard would keep demanding a start that the agent cannot make.
    const refusedRun = begun ?? (await session.beginRun());
    await dispatch(refusedRun, { type: 'fail', reason: `It was not started. ${refusals.join(' ')}` });
    return refusedStart(refusals, lacksHooks ? [WITHOUT_ENFORCEMENT] : []);
  }

  assertInputs(plan, report);
  const run = begun ?? (await session.beginRun());
  const lastEntryBefore = lastEntryNumber(run.record);
  await dispatch(run, { type: 'report', report });
  return replyOf(run, lastEntryBefore, { notes: [...warnings, ...warnOfMissingHooks(run, { isStart: true })] });
}

/** Continues the run that `run --resume` has moved to this session. It is checked as for a start. */
export async function resumeMovedRun(place: RunLocation, run: OpenRun): Promise<StepReply> {
  const { refusals, warnings } = await checkStart(place, run.plan);
  if (refusals.length > 0) return refusedStart(refusals);

  const lastEntryBefore = lastEntryNumber(run.record);
  const recap = recapLines(run);
  run.isMoved = undefined;
  // The earlier session's process would make the run show as interrupted, and not every agent gives a new process id.
  if (hasEnded(run.runner)) run.runner = undefined;
  await dispatch(run, { type: 'resume' });
  // A run that stopped before its start was reported has nothing to recap.
  // The agent reports the start next, and gets the warnings then.
  if (!hasStarted(run)) return replyOf(run, lastEntryBefore);
  const notes = [...recap, ...warnings, ...warnOfMissingHooks(run, { isStart: true })];
  return replyOf(run, lastEntryBefore, { notes });
}

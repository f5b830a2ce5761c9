import { canResume, canRetry } from '../engine/recovery.ts';
import { hasStarted } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch, trustRefusal } from './dispatch.ts';
import { projectOf, runKeyOf } from './fast-path.ts';
import { automaticLines, nextLines, outcomeLines } from './replies.ts';
import { assertInputs, reportOf, type StepArguments } from './report-arguments.ts';
import { withSession } from './session.ts';
import { notExportedHere, type OpenRun } from './store.ts';

export interface Reply {
  /** What happened, and what to do next. */
  lines: string[];
  /** Why the report was not taken. */
  refusal?: string;
  hasFailed: boolean;
}

/** Takes the agent's report on the run `runName`, and fires the hooks that it sets off. */
export async function takeReport(folder: string, runName: string, typed: StepArguments): Promise<Reply> {
  const key = runKeyOf(runName);
  if (!key) throw new UserError('invalid', `"${runName}" is not a run. Copy it from the workflow's first report.`);
  const root = projectOf(folder, key);
  if (!root) throw notExportedHere(key.name);
  return withSession(root, key, async (session) => {
    const { plan, run: latest } = session;
    const { wait, cancel, retry, reason } = typed;
    const report = reportOf(plan, typed);
    const live = latest && isLive(latest.record) ? latest : undefined;
    const isStart = report.step === plan.steps[0] && !report.verdicts?.length && !wait && !cancel && !retry;
    const starts = isStart && !(live && hasStarted(live));
    if (starts) assertInputs(plan, report);
    if (retry) assertRetry(latest);
    const run = (starts ? live : latest) ?? (await session.beginRun());
    const [wasLive, since] = [isLive(run.record), run.record.steps.at(-1)?.number ?? 0];
    await dispatch(run, cancel ? { type: 'cancel', reason } : retry ? { type: 'resume' } : { type: 'report', report });
    const untrusted = starts && isLive(run.record) ? trustWarnings(run) : [];
    const lines = wait && wasLive ? ['You may now end your turn to ask the user.'] : nextLines(run);
    const hasFailed = !isLive(run.record) && run.record.status !== 'completed' && !cancel;
    return {
      lines: [...outcomeLines(run), ...automaticLines(run, since), ...untrusted, ...lines],
      refusal: run.refusal,
      hasFailed,
    };
  });
}

function assertRetry(run: OpenRun | undefined): void {
  if (run && canRetry(run)) return;
  const remedy =
    run && !isLive(run.record) && canResume(run)
      ? ' Only the user can go on with it, by runsheet run FILE --resume.'
      : '';
  throw new UserError(
    'invalid',
    `There is nothing to try again: the run is ${run?.record.status ?? 'not begun'}.${remedy}`,
  );
}

function trustWarnings(run: OpenRun): string[] {
  const ahead = run.plan.hooks.filter(({ id }) => !run.finished.some(({ hookId }) => hookId === id));
  return ahead.flatMap((hook) => {
    const refusal = trustRefusal(run, hook);
    return refusal ? [`Tell the user now that the hook "${hook.name}" will fail. ${refusal}`] : [];
  });
}

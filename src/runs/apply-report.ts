import type { RunExit, RunHook, RunStep } from '../export/hooks/run-plan-schema.ts';
import { withoutServer } from '../workflow/hooks.ts';
import { isLive } from '../workflow/run-status.ts';
import { settleHook } from './execute.ts';
import { addLane, drain, STEP_LANE, skipOptional } from './lanes.ts';
import { completeStep } from './path.ts';
import { endRun, hasStarted, type Run, type Waiting, waitingHooks } from './run.ts';

export interface Report {
  /** The step's name, id or number. */
  node: string;
  branch?: string;
  output?: string;
  /** As `NAME=VALUE`. */
  input: string[];
  pass: string[];
  fail: string[];
  reason?: string;
  wait?: boolean;
  cancel?: boolean;
}

/** A report whose names have been looked up in the plan. */
interface Understood extends Report {
  step: RunStep;
  exit?: RunExit;
  inputs: Map<string, string>;
  verdicts: { hook: RunHook; passes: boolean }[];
}

/** Gives the reason, if the report is refused. */
export async function applyReport(run: Run, report: Understood): Promise<string | undefined> {
  const { record, progress } = run;
  const { verdicts, reason } = report;
  if (report.cancel) {
    endRun(run, 'cancelled', run.redact.text(reason || 'The agent gave no reason.'));
    return undefined;
  }
  record.status = 'running';
  for (const [name, value] of report.inputs) if (usesInput(run, name)) run.values.set(`inputs.${name}`, value);
  if (!(await drain(run))) return undefined;
  if (report.wait) {
    progress.mayWait = true;
    return undefined;
  }

  const waitingFor = ({ id }: RunHook): Waiting | undefined => waitingHooks(run).find(({ hook }) => hook.id === id);
  // A verdict on a waiting hook does not say that its step is done: the hook may be one that comes before it.
  const isAnswer = verdicts.some(({ hook }) => waitingFor(hook));
  const isFinished = report.exit !== undefined || report.output !== undefined;
  let refusal = isAnswer ? undefined : await reportStep(run, report);
  for (const { hook, passes } of verdicts) {
    if (refusal || !isLive(record)) break;
    const waiting = waitingFor(hook);
    refusal = waiting ? await takeVerdict(run, waiting, passes, reason) : `The hook "${hook.name}" awaits no verdict.`;
  }
  if (!refusal && isAnswer && isFinished && record.current.includes(report.step.id)) return reportStep(run, report);
  return refusal;
}

function usesInput({ plan }: Run, name: string): boolean {
  return plan.hooks.some(({ call }) => JSON.stringify(call).includes(`inputs.${name}`));
}

async function reportStep(run: Run, { step, exit: chosen, output }: Understood): Promise<string | undefined> {
  const { record, progress } = run;
  // An end is passed without a report, so one for it changes nothing.
  if (step.exits.length === 0 && record.done.includes(step.id)) return undefined;
  // After its context is compacted, an agent may read the opening instruction again.
  if (step === run.plan.steps[0] && hasStarted(run)) {
    return 'The run is already under way. Only if the user wants it begun anew, report --cancel and then the start.';
  }
  const isUpcoming = record.current.includes(step.id) || step.id !== record.steps.at(-1)?.nodeId;
  if (isUpcoming) await skipOptional(run);
  if (!isLive(record)) return undefined;
  if (hasStarted(run) && waitingHooks(run).length > 0)
    return `The report of "${step.title}" was not taken: a hook comes first.`;
  if (!record.current.includes(step.id)) {
    return `"${step.title}" ${record.done.includes(step.id) ? 'is already reported' : 'is not the next step'}.`;
  }
  const exit = step.exits.length > 1 ? chosen : step.exits[0];
  if (!exit) return `The report of "${step.title}" needs --branch.`;
  if (step.needsOutput && output === undefined)
    return `The report of "${step.title}" needs --output, which a hook uses.`;

  if (step.needsOutput) run.values.set(`steps.${step.name}`, output);
  const [at, branch] = [new Date().toISOString(), step.exits.length > 1 ? exit.label : undefined];
  record.steps.push({ nodeId: step.id, title: step.title, at, branch, output: output && run.redact.text(output) });
  Object.assign(progress, { refusals: 0, mayWait: undefined });
  addLane(run, { id: STEP_LANE, tasks: completeStep(run, step, exit.port) });
  await drain(run);
  return undefined;
}

async function takeVerdict(run: Run, waiting: Waiting, passes: boolean, reason = ''): Promise<string | undefined> {
  const { lane, hook, execution } = waiting;
  // The earliest, since any later call could also serve a hook that was triggered later.
  const [call] = lane.calls;
  if (passes && !call) {
    return `The hook "${hook.name}" cannot pass: no successful call of its own to ${hook.agent?.tools.join(' or ')} has been seen since it was triggered. Calls are not seen in a sub-agent, or in a resumed session until /${run.key.name} is run again.`;
  }
  if (call) Object.assign(execution, { tool: withoutServer(call.tool), parameters: call.parameters });
  for (const other of run.progress.lanes) other.calls = other.calls.filter(({ id }) => id !== call?.id);
  const error = `The agent's verdict is fail${reason && `: ${JSON.stringify(reason)}`}. Mend that, and run the workflow again.`;
  settleHook(run, lane, execution, {
    result: call?.result,
    ...(passes ? { status: 'passed' } : { status: 'failed', error }),
  });
  run.progress.refusals = 0;
  await drain(run);
  return undefined;
}

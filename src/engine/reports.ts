import { withoutServer } from '../workflow/hooks.ts';
import type { InternalEvent, Report, Verdict } from './events.ts';
import { settleHook } from './mcp-hooks.ts';
import { completeStep } from './path.ts';
import { STEP_QUEUE } from './queues.ts';
import { type Draft, hasStarted, refuse, waitingHooks } from './run.ts';
import { usesVariable } from './variables.ts';

export function openReport(run: Draft, report: Report): InternalEvent[] {
  run.record.status = 'running';
  for (const [name, value] of report.inputs ?? []) {
    if (usesVariable(run.plan.hooks, `inputs.${name}`)) run.values = { ...run.values, [`inputs.${name}`]: value };
  }
  return [{ type: 'drain' }, { type: 'sortReport', report }];
}

/** A verdict on a waiting hook does not say that its step is done: the hook may be one that comes before it. */
export function sortReport(run: Draft, report: Report): InternalEvent[] {
  const { verdicts = [], exit, output, wait } = report;
  if (wait) {
    run.progress.mayWait = true;
    return [];
  }
  const judging = verdicts.map((verdict): InternalEvent => ({ type: 'verdict', verdict }));
  const isAnswer = verdicts.some(({ hook }) => waitingHooks(run).some((waiting) => waiting.hook.id === hook.id));
  if (!isAnswer) return [{ type: 'openStep', report }, ...judging];
  return exit !== undefined || output !== undefined ? [...judging, { type: 'stepAfterVerdicts', report }] : judging;
}

export function openStep(run: Draft, report: Report): InternalEvent[] {
  const { record, plan } = run;
  const { step } = report;
  // An end is passed without a report, so one for it changes nothing.
  if (step.exits.length === 0 && record.done.includes(step.id)) return [];
  // After its context is compacted, an agent may read the opening instruction again.
  if (step === plan.steps[0] && hasStarted(run)) {
    const remedy = 'Only if the user wants it begun anew, report --cancel and then the start.';
    return refuse(run, `The run is already under way. ${remedy}`);
  }
  const isUpcoming = record.current.includes(step.id) || step.id !== record.steps.at(-1)?.nodeId;
  return isUpcoming ? [{ type: 'skipOptional' }, { type: 'takeStep', report }] : takeStep(run, report);
}

export function takeStep(run: Draft, { step, exit: chosen, output }: Report): InternalEvent[] {
  const { record, progress, environment } = run;
  const { id, title, exits, needsOutput } = step;
  if (hasStarted(run) && waitingHooks(run).length > 0) {
    return refuse(run, `The report of "${title}" was not taken: a hook comes first.`);
  }
  if (!record.current.includes(id)) {
    return refuse(run, `"${title}" ${record.done.includes(id) ? 'is already reported' : 'is not the next step'}.`);
  }
  const exit = exits.length > 1 ? chosen : exits[0];
  if (!exit) return refuse(run, `The report of "${title}" needs --branch.`);
  if (needsOutput && output === undefined) {
    return refuse(run, `The report of "${title}" needs --output, which a hook uses.`);
  }

  if (needsOutput) run.values = { ...run.values, [`steps.${step.name}`]: output };
  const [at, branch] = [environment.now, exits.length > 1 ? exit.label : undefined];
  const listed = { nodeId: id, title, at, branch, output: output && environment.redact.text(output) };
  record.steps = [...record.steps, listed];
  progress.refusals = 0;
  progress.mayWait = undefined;
  progress.queues.push({ id: STEP_QUEUE, tasks: completeStep(run, step, exit.port), calls: [] });
  return [{ type: 'drain' }];
}

export function takeVerdict(run: Draft, { hook, passes, reason = '' }: Verdict): InternalEvent[] {
  const waiting = waitingHooks(run).find((one) => one.hook.id === hook.id);
  if (!waiting) return refuse(run, `The hook "${hook.name}" awaits no verdict.`);
  const { queue, execution } = waiting;
  // The earliest, since any later call could also serve a hook that was triggered later.
  const [call] = queue.calls;
  if (passes && !call) {
    const cause = `no successful call of its own to ${hook.agent?.tools.join(' or ')} has been seen since it was triggered`;
    const limit = `Calls are not seen in a sub-agent, or in a resumed session until /${run.plan.name} is run again.`;
    return refuse(run, `The hook "${hook.name}" cannot pass: ${cause}. ${limit}`);
  }
  for (const other of run.progress.queues) other.calls = other.calls.filter(({ id }) => id !== call?.id);
  const error = `The agent's verdict is fail${reason && `: ${JSON.stringify(reason)}`}. Mend that, and run the workflow again.`;
  const seen = call ? { ...execution, tool: withoutServer(call.tool), parameters: call.parameters } : execution;
  settleHook(run, queue, seen, {
    result: call?.result,
    ...(passes ? { status: 'passed' } : { status: 'failed', error }),
  });
  run.progress.refusals = 0;
  return [{ type: 'drain' }];
}

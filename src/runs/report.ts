import type { RunExit, RunHook, RunPlan, RunStep } from '../export/hooks/run-plan-schema.ts';
import { UserError } from '../workflow/errors.ts';
import { withoutServer } from '../workflow/hooks.ts';
import { closestName } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { settleHook, trustRefusal } from './execute.ts';
import { addLane, drain, STEP_LANE, skipOptional } from './lanes.ts';
import { completeStep } from './path.ts';
import { nextLines, outcomeLines } from './replies.ts';
import { endRun, hasStarted, type Run, type Session, type Waiting, waitingHooks, withSession } from './run.ts';
import { planPath, projectOf, runKeyOf } from './triage.ts';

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

export interface Reply {
  /** What happened, and what to do next. */
  lines: string[];
  /** Why the report was not taken. */
  refusal?: string;
  hasFailed: boolean;
}

/** The first way of naming that fits wins, so that one item's name never hides behind another's id. */
function choose<Item extends { word: string }>(items: Item[], typed: string, kind: string, keys: (keyof Item)[]): Item {
  for (const key of ['word' as const, ...keys]) {
    const item = items.find((one) => one[key] === typed);
    if (item) return item;
  }
  const words = items.map(({ word }) => word);
  const closest = closestName(typed, words);
  const hint = closest ? `Did you mean ${closest}?` : `Use one of: ${words.slice(0, 30).join(', ') || '(none)'}.`;
  throw new UserError('invalid', `There is no ${kind} "${typed}". ${hint}`);
}

function inputsOf({ inputs }: RunPlan, pairs: string[]): Map<string, string> {
  const known = inputs.map(({ name }) => ({ word: name }));
  return new Map(
    pairs.map((pair) => {
      const [name = '', value] = pair.split(/=(.*)/s);
      if (value === undefined) throw new UserError('invalid', `Write an input as --input ${name}='VALUE'.`);
      return [choose(known, name, 'input', []).word, value];
    }),
  );
}

/** Takes the agent's report on the run `runName`, and fires the hooks that it sets off. */
export async function takeReport(folder: string, runName: string, report: Report): Promise<Reply> {
  const key = runKeyOf(runName);
  if (!key) throw new UserError('invalid', `"${runName}" is not a run. Copy it from the workflow's first report.`);
  const root = projectOf(folder, key);
  if (!root) {
    throw new UserError('notFound', `${planPath(key.name)} is not in this project. Export the workflow into it again.`);
  }
  return withSession(root, key, async (session) => {
    const { plan } = session;
    const step =
      (/^\d+$/.test(report.node) && plan.steps[Number(report.node)]) ||
      choose(plan.steps, report.node, 'step', ['name', 'id']);
    const hookOf = (typed: string): RunHook => choose(plan.hooks, typed, 'hook', ['id', 'name']);
    const verdicts = [
      ...report.fail.map((typed) => ({ hook: hookOf(typed), passes: false })),
      ...report.pass.map((typed) => ({ hook: hookOf(typed), passes: true })),
    ];
    const inputs = inputsOf(plan, report.input);
    const exit =
      report.branch === undefined ? undefined : choose(step.exits, report.branch, 'branch', ['port', 'label']);
    const isPlain = verdicts.length === 0 && !report.wait && !report.cancel;
    const isUnderWay = session.run !== undefined && isLive(session.run.record) && hasStarted(session.run);
    const starts = isPlain && step === plan.steps[0] && !isUnderWay;
    if (starts) assertInputs(plan, inputs);
    const run = runFor(session, starts);
    const wasLive = isLive(run.record);
    const refusal = wasLive ? await apply(run, { ...report, step, exit, inputs, verdicts }) : undefined;
    const untrusted = starts && isLive(run.record) ? trustWarnings(run) : [];
    const lines = report.wait && wasLive ? ['You may now end your turn to ask the user.'] : nextLines(run);
    const hasFailed = !isLive(run.record) && run.record.status !== 'completed' && !report.cancel;
    return { lines: [...outcomeLines(run), ...untrusted, ...lines], refusal, hasFailed };
  });
}

function assertInputs({ inputs }: RunPlan, given: Map<string, string>): void {
  const missing = inputs.filter(({ name, needed }) => needed && !given.has(name));
  if (missing.length === 0) return;
  const flags = missing.map(({ name }) => `--input ${name}='VALUE'`).join(' ');
  throw new UserError(
    'invalid',
    `A hook needs an input. Report the start again with ${flags}; ask the user if need be.`,
  );
}

function runFor({ run, beginRun }: Session, starts: boolean): Run {
  if (!run) return beginRun();
  return starts && !isLive(run.record) ? beginRun() : run;
}

function trustWarnings(run: Run): string[] {
  const ahead = run.plan.hooks.filter(({ id }) => !run.finished.some(({ hookId }) => hookId === id));
  return ahead.flatMap((hook) => {
    const refusal = trustRefusal(run, hook);
    return refusal ? [`Tell the user now that the hook "${hook.name}" will fail. ${refusal}`] : [];
  });
}

interface Understood extends Report {
  step: RunStep;
  exit?: RunExit;
  inputs: Map<string, string>;
  verdicts: { hook: RunHook; passes: boolean }[];
}

/** Gives the reason, if the report is refused. */
async function apply(run: Run, report: Understood): Promise<string | undefined> {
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

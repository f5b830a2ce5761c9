import type { RunMcpHook, RunPlan } from '../engine/plan.ts';
import { hasStarted } from '../engine/run.ts';
import { UserError } from '../workflow/errors.ts';
import { closestName } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { dispatch, trustRefusal } from './dispatch.ts';
import { projectOf, runKeyOf } from './fast-path.ts';
import { nextLines, outcomeLines } from './replies.ts';
import { withSession } from './session.ts';
import { notExportedHere, type OpenRun } from './store.ts';

/** A report as the agent types it. */
export interface StepArguments {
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
export async function takeReport(folder: string, runName: string, report: StepArguments): Promise<Reply> {
  const key = runKeyOf(runName);
  if (!key) throw new UserError('invalid', `"${runName}" is not a run. Copy it from the workflow's first report.`);
  const root = projectOf(folder, key);
  if (!root) throw notExportedHere(key.name);
  return withSession(root, key, async (session) => {
    const { plan, run: latest } = session;
    const { output, reason, wait, cancel } = report;
    const step =
      (/^\d+$/.test(report.node) && plan.steps[Number(report.node)]) ||
      choose(plan.steps, report.node, 'step', ['name', 'id']);
    const hookOf = (typed: string): RunMcpHook => choose(plan.hooks, typed, 'hook', ['id', 'name']);
    const verdicts = [
      ...report.fail.map((typed) => ({ hook: hookOf(typed), passes: false, reason })),
      ...report.pass.map((typed) => ({ hook: hookOf(typed), passes: true })),
    ];
    const inputs = inputsOf(plan, report.input);
    const exit =
      report.branch === undefined ? undefined : choose(step.exits, report.branch, 'branch', ['port', 'label']);
    const live = latest && isLive(latest.record) ? latest : undefined;
    const starts = step === plan.steps[0] && verdicts.length === 0 && !wait && !cancel && !(live && hasStarted(live));
    if (starts) assertInputs(plan, inputs);
    const run = (starts ? live : latest) ?? (await session.beginRun());
    const wasLive = isLive(run.record);
    await dispatch(
      run,
      cancel ? { type: 'cancel', reason } : { type: 'report', report: { step, exit, output, inputs, verdicts, wait } },
    );
    const untrusted = starts && isLive(run.record) ? trustWarnings(run) : [];
    const lines = wait && wasLive ? ['You may now end your turn to ask the user.'] : nextLines(run);
    const hasFailed = !isLive(run.record) && run.record.status !== 'completed' && !cancel;
    return { lines: [...outcomeLines(run), ...untrusted, ...lines], refusal: run.refusal, hasFailed };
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

function trustWarnings(run: OpenRun): string[] {
  const ahead = run.plan.hooks.filter(({ id }) => !run.finished.some(({ hookId }) => hookId === id));
  return ahead.flatMap((hook) => {
    const refusal = trustRefusal(run, hook);
    return refusal ? [`Tell the user now that the hook "${hook.name}" will fail. ${refusal}`] : [];
  });
}

import type { RunHook, RunPlan } from '../export/hooks/run-plan-schema.ts';
import { UserError } from '../workflow/errors.ts';
import { closestName } from '../workflow/names.ts';
import { isLive } from '../workflow/run-status.ts';
import { applyReport, type Report } from './apply-report.ts';
import { trustRefusal } from './execute.ts';
import { notExportedHere } from './files.ts';
import { nextLines, outcomeLines } from './replies.ts';
import { hasStarted, type Run, type Session, withSession } from './run.ts';
import { projectOf, runKeyOf } from './triage.ts';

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
  if (!root) throw notExportedHere(key.name);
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
    const refusal = wasLive ? await applyReport(run, { ...report, step, exit, inputs, verdicts }) : undefined;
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

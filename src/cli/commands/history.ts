import type { Command } from 'commander';
import type { AgentCall, HookExecution, RunRecord, StepReport } from '../../engine/state.ts';
import { UserError } from '../../workflow/errors.ts';
import { triggerInWords, withoutServer } from '../../workflow/hooks.ts';
import { durationInWords, isLive, lengthOf, stepFacts } from '../../workflow/run-status.ts';
import { excerpt } from '../../workflow/values.ts';
import { example, printable, printJson } from '../output.ts';
import { currentProject } from '../project.ts';

const LISTED_RUNS = 10;

export function register(program: Command): void {
  program
    .command('history')
    .description('List tracked runs and their hook executions, the newest first')
    .argument('[run]', 'the id of a run, to show it in full')
    .option('--json', 'print every run, or a list of that one, as JSON')
    .addHelpText('after', example('runsheet history', 'runsheet history 3fa85f64 --json'))
    .action(history);
}

async function history(id: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const { readHistory } = await import('../../runs/history.ts');
  const runs = readHistory(currentProject()).filter((run) => id === undefined || run.id === id);
  if (id !== undefined && runs.length === 0) {
    throw new UserError('notFound', `There is no run "${id}" in this project. See runsheet history.`);
  }
  if (json) return printJson(runs);
  if (runs.length === 0)
    return console.error('No runs yet. A workflow with hooks or tracking records each of its runs.');
  const shorten = (text: string): string => (id === undefined ? excerpt(text, 160) : text.replaceAll('\n', '\n      '));
  const texts = runs.slice(0, LISTED_RUNS).map((run) => runLines(run, shorten, id !== undefined).join('\n'));
  console.log(printable(texts.join('\n\n')));
  if (runs.length > LISTED_RUNS)
    console.error(`\n${runs.length - LISTED_RUNS} older runs are not shown. --json has all.`);
}

type Shorten = (text: string) => string;

function stepInBrief({ title, branch, failed, recheck, skipped }: StepReport): string {
  const notes = [recheck && 'recheck', skipped && 'not repeated', branch ?? (failed && 'failed')].filter(Boolean);
  return notes.length > 0 ? `${title} (${notes.join(', ')})` : title;
}

function runLines(run: RunRecord, shorten: Shorten, inFull: boolean): string[] {
  const { id, workflow, status, reason, startedAt, steps, hooks, dropped, failedCalls = [], resumed = [] } = run;
  const path = steps.map(stepInBrief).join(' → ');
  return [
    [id, workflow.name, status, new Date(startedAt).toLocaleString('sv'), isLive(run) ? '' : lengthOf(run)]
      .join('  ')
      .trimEnd(),
    ...(reason ? [`  ${shorten(reason)}`] : []),
    ...(run.unwatched ? [`  ${shorten(run.unwatched)}`] : []),
    ...(dropped > 0 ? [`  The earliest ${dropped} entries were dropped.`] : []),
    ...(path ? [`  Reported: ${shorten(path)}`] : []),
    ...(inFull ? steps.flatMap((step) => stepLines(step, shorten)) : []),
    ...hooks.flatMap((hook) => hookLines(hook, shorten)),
    ...failedCalls.flatMap((call) => [`  failed: a call by the agent`, ...callLines(call, shorten)]),
    ...resumed.map(
      ({ at, after }) => `  Resumed ${new Date(at).toLocaleString('sv')}${after ? `, after: ${shorten(after)}` : ''}`,
    ),
  ];
}

const labelled = (texts: Record<string, string | undefined>, shorten: Shorten): string[] =>
  Object.entries(texts).flatMap(([label, text]) => (text ? [`    ${label}: ${shorten(text)}`] : []));

function stepLines(step: StepReport, shorten: Shorten): string[] {
  const { title, failed, branch, reason, output, durationMs } = step;
  const facts = [...stepFacts(step), ...(durationMs === undefined ? [] : [durationInWords(durationMs)])];
  return [
    `  ${failed ? 'failed' : 'done'}: ${title}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`,
    ...labelled({ took: branch, reason, output }, shorten),
  ];
}

const callLines = ({ tool, parameters, result, error }: AgentCall, shorten: Shorten, server?: string): string[] => {
  const name = server ? `${server} ${withoutServer(tool)}` : tool;
  return labelled({ call: `${name} ${JSON.stringify(parameters)}`, result, error }, shorten);
};

function hookLines(hook: HookExecution, shorten: Shorten): string[] {
  const { name, status, event, subject, item, server, tool, parameters, result, error, durationMs, by, calls } = hook;
  const facts = [
    triggerInWords(event, subject),
    item && `item ${item}`,
    by === 'agent' && 'by the agent',
    durationMs !== undefined && durationInWords(durationMs),
  ];
  const call = [server, tool, JSON.stringify(parameters)].filter(Boolean).join(' ');
  return [
    `  ${status}: ${name} (${facts.filter(Boolean).join(', ')})`,
    ...(calls?.flatMap((one) => callLines(one, shorten, server)) ?? labelled({ call, result }, shorten)),
    ...labelled({ error }, shorten),
  ];
}

import type { Command } from 'commander';
import type { HookExecution, RunRecord } from '../../engine/state.ts';
import { UserError } from '../../workflow/errors.ts';
import { triggerInWords } from '../../workflow/hooks.ts';
import { durationInWords, isLive, lengthOf } from '../../workflow/run-status.ts';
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
  const texts = runs.slice(0, LISTED_RUNS).map((run) => runLines(run, shorten).join('\n'));
  console.log(printable(texts.join('\n\n')));
  if (runs.length > LISTED_RUNS)
    console.error(`\n${runs.length - LISTED_RUNS} older runs are not shown. --json has all.`);
}

function runLines(run: RunRecord, shorten: (text: string) => string): string[] {
  const { id, workflow, status, reason, startedAt, steps, hooks, dropped } = run;
  const path = steps.map(({ title, branch }) => (branch ? `${title} (${branch})` : title)).join(' → ');
  return [
    [id, workflow.name, status, new Date(startedAt).toLocaleString('sv'), isLive(run) ? '' : lengthOf(run)]
      .join('  ')
      .trimEnd(),
    ...(reason ? [`  ${shorten(reason)}`] : []),
    ...(run.unwatched ? [`  ${shorten(run.unwatched)}`] : []),
    ...(dropped > 0 ? [`  The earliest ${dropped} entries were dropped.`] : []),
    ...(path ? [`  Reported: ${shorten(path)}`] : []),
    ...hooks.flatMap((hook) => hookLines(hook, shorten)),
  ];
}

function hookLines(hook: HookExecution, shorten: (text: string) => string): string[] {
  const { name, status, event, subject, server, tool, parameters, result, error, durationMs, by } = hook;
  const facts = [
    triggerInWords(event, subject),
    by === 'agent' && 'by the agent',
    durationMs !== undefined && durationInWords(durationMs),
  ];
  const call = [server, tool, JSON.stringify(parameters)].filter(Boolean).join(' ');
  return [
    `  ${status}: ${name} (${facts.filter(Boolean).join(', ')})`,
    ...Object.entries({ call, result, error }).flatMap(([label, text]) =>
      text ? [`    ${label}: ${shorten(text)}`] : [],
    ),
  ];
}

import type { Command } from 'commander';
import type { AgentCall, HookExecution, RunRecord, StepReport } from '../../engine/record.ts';
import { UserError } from '../../workflow/errors.ts';
import { triggerInWords, withoutServer } from '../../workflow/hooks.ts';
import { durationInWords, endingOf, isLive, lengthOf, stepFacts } from '../../workflow/run-status.ts';
import { excerpt } from '../../workflow/values.ts';
import { summaryText } from '../history-summary.ts';
import { example, printable, printJson } from '../output.ts';
import { currentProject } from '../project.ts';

const LISTED_RUNS = 10;
const MAX_LISTED_TEXT_LENGTH = 160;

export function register(program: Command): void {
  program
    .command('history')
    .description('List tracked runs and their hook executions, the newest first')
    .argument('[run]', 'the id of a run, to show it in full')
    .option('--summary', 'give totals for each step, by revision of the workflow')
    .option('--json', 'print every run, or a list of that one, as JSON')
    .addHelpText('after', example('runsheet history', 'runsheet history 3fa85f64 --json', 'runsheet history --summary'))
    .action(history);
}

async function history(
  id: string | undefined,
  { json, summary }: { json?: boolean; summary?: boolean },
): Promise<void> {
  const { readHistory } = await import('../../runs/history.ts');
  const root = currentProject();
  const runs = readHistory(root).filter((run) => id === undefined || run.id === id);
  if (id !== undefined && runs.length === 0) {
    throw new UserError('notFound', `There is no run "${id}" in this project. See runsheet history.`);
  }
  if (summary) await printSummary(root, runs, json);
  else if (json) printJson(runs);
  else printRuns(runs, { inFull: id !== undefined });
}

function printRuns(runs: RunRecord[], { inFull }: { inFull: boolean }): void {
  if (runs.length === 0) {
    console.error('No runs yet. A workflow with hooks or tracking records each of its runs.');
    return;
  }
  const texts = runs.slice(0, LISTED_RUNS).map((run) => runLines(run, { inFull }).join('\n'));
  console.log(printable(texts.join('\n\n')));
  const olderRuns = runs.length - LISTED_RUNS;
  if (olderRuns > 0) console.error(`\n${olderRuns} older runs are not shown. --json has all.`);
}

async function printSummary(root: string, runs: RunRecord[], asJson?: boolean): Promise<void> {
  const { summarizeHistory } = await import('../../runs/figures.ts');
  const summaries = await summarizeHistory(root, runs);
  if (asJson) printJson(summaries);
  else if (summaries.length === 0) console.error('No run has ended yet, so there is nothing to add up.');
  else console.log(printable(summaryText(summaries)));
}

/** Fits a text into the report. It is cut short in a list of runs, and only indented when one run is shown. */
type Shorten = (text: string) => string;
const cutShort: Shorten = (text) => excerpt(text, MAX_LISTED_TEXT_LENGTH);
const indentLines: Shorten = (text) => text.replaceAll('\n', '\n      ');

function stepInBrief({ title, branch, failed, recheck, skipped, notRepeated }: StepReport): string {
  const notes: string[] = [];
  if (skipped) notes.push('skipped');
  else if (notRepeated) notes.push('not repeated');
  else if (recheck) notes.push('recheck');
  // This note says how the step ended. `branch` is the branch that it took or, for a for-each, its number of items.
  if (branch) notes.push(branch);
  else if (failed) notes.push('failed');
  return notes.length > 0 ? `${title} (${notes.join(', ')})` : title;
}

/** Joins the steps with arrows, and those that were reported together with a plus. */
function pathInBrief(steps: StepReport[]): string {
  // `reportedWith` is set on a step that had no report of its own, and was counted with a later step.
  const separatorAfter = (step: StepReport): string => (step.reportedWith === undefined ? ' → ' : ' + ');
  return steps
    .map((step, index) => stepInBrief(step) + (index < steps.length - 1 ? separatorAfter(step) : ''))
    .join('');
}

function headingOf(run: RunRecord): string {
  const parts = [run.id, run.workflow.name, run.status, localTime(run.startedAt)];
  if (!isLive(run)) parts.push(lengthOf(run));
  return parts.join('  ').trimEnd();
}

function originLines({ revision, model }: RunRecord): string[] {
  const origin = [revision && `revision ${revision}`, model].filter(Boolean);
  return origin.length > 0 ? [`  Made with ${origin.join(' and ')}`] : [];
}

/** Why the run has its status, what its record lacks, and the path that it took. */
function overviewLines({ reason, unwatched, dropped, steps }: RunRecord, shorten: Shorten): string[] {
  const lines: string[] = [];
  if (reason) lines.push(`  ${shorten(reason)}`);
  if (unwatched) lines.push(`  ${shorten(unwatched)}`);
  if (dropped > 0) lines.push(`  The earliest ${dropped} entries were dropped.`);
  if (steps.length > 0) lines.push(`  Reported: ${shorten(pathInBrief(steps))}`);
  return lines;
}

function resumeLines({ resumed = [] }: RunRecord, shorten: Shorten): string[] {
  return resumed.map(({ at, after }) => {
    const cause = after ? `, after: ${shorten(after)}` : '';
    return `  Resumed ${localTime(at)}${cause}`;
  });
}

function runLines(run: RunRecord, { inFull }: { inFull: boolean }): string[] {
  const shorten = inFull ? indentLines : cutShort;
  const { steps, hooks, failedCalls = [] } = run;
  return [
    headingOf(run),
    ...(inFull ? originLines(run) : []),
    ...overviewLines(run, shorten),
    ...(inFull ? steps.flatMap((step) => stepLines(step, shorten)) : []),
    ...hooks.flatMap((hook) => hookLines(hook, shorten)),
    ...failedCalls.flatMap((call) => ['  failed: a call by the agent', ...callLines(call, shorten)]),
    ...resumeLines(run, shorten),
  ];
}

/** The Swedish locale writes a time as `2027-01-31 14:05:00`. */
const localTime = (time: string): string => new Date(time).toLocaleString('sv');

/** One indented line for each text that is not empty. */
const labelled = (texts: Record<string, string | undefined>, shorten: Shorten): string[] =>
  Object.entries(texts).flatMap(([label, text]) => (text ? [`    ${label}: ${shorten(text)}`] : []));

const callInWords = ({ server, tool, parameters }: NonNullable<StepReport['call']>): string =>
  [server, tool, JSON.stringify(parameters)].filter(Boolean).join(' ');

function stepLines(step: StepReport, shorten: Shorten): string[] {
  const { title, branch, reason, output, durationMs } = step;
  const facts = [...stepFacts(step)];
  if (durationMs !== undefined) facts.push(durationInWords(durationMs));
  const call = step.call && callInWords(step.call);
  const details = facts.length > 0 ? ` (${facts.join(', ')})` : '';
  return [`  ${endingOf(step)}: ${title}${details}`, ...labelled({ call, took: branch, reason, output }, shorten)];
}

const callLines = ({ tool, parameters, result, error }: AgentCall, shorten: Shorten, server?: string): string[] => {
  const name = server ? `${server} ${withoutServer(tool)}` : tool;
  return labelled({ call: `${name} ${JSON.stringify(parameters)}`, result, error }, shorten);
};

function hookLines(hook: HookExecution, shorten: Shorten): string[] {
  const { name, status, event, subject, item, server, tool, parameters, result, error, durationMs, by, calls } = hook;
  const facts = [triggerInWords(event, subject)];
  if (item) facts.push(`item ${item}`);
  if (by === 'agent') facts.push('by the agent');
  if (durationMs !== undefined) facts.push(durationInWords(durationMs));

  // If the agent made the calls, there may be several. Otherwise the hook itself describes the one call.
  const details = calls
    ? calls.flatMap((one) => callLines(one, shorten, server))
    : labelled({ call: callInWords({ server, tool, parameters }), result }, shorten);
  return [`  ${status}: ${name} (${facts.join(', ')})`, ...details, ...labelled({ error }, shorten)];
}

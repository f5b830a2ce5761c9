// What `runsheet run` prints while nobody talks to an agent.

import type { HookExecution, RunRecord, StepReport } from '../engine/record.ts';
import { lastEntryNumber } from '../engine/run.ts';
import type { LaunchEntry } from '../runs/launch/types.ts';
import { costInWords, durationInWords, endingOf, lengthOf, stepFacts } from '../workflow/run-status.ts';
import { groupBy } from '../workflow/values.ts';

const isFinished = ({ status }: HookExecution): boolean => status !== 'running' && status !== 'waiting';

/** The first entry of a run is its start, which is not printed. */
const isAfterStart = ({ number }: StepReport): boolean => number !== 1;

const isNumberedAbove = ({ number }: StepReport, limit: number): boolean => number !== undefined && number > limit;

/**
 * Goes before each line of a step's output, so that a CI system does not take the line for one of its own commands. An
 * indent alone is not enough, because GitHub ignores it.
 */
const QUOTE_PREFIX = '  | ';
const LINE_BREAK = /[\n\r\u2028\u2029]/g;
const withLaterLinesQuoted = (text: string): string => text.replace(LINE_BREAK, `$&${QUOTE_PREFIX}`);
const quoted = (text: string): string => QUOTE_PREFIX + withLaterLinesQuoted(text);

function stepLines(step: StepReport): string[] {
  const { title, failed, branch, reason, output } = step;
  // Progress lines do not say who reported a step.
  const withoutReporter = { ...step, by: undefined, seen: undefined };
  const facts = [branch, ...stepFacts(withoutReporter)].filter(Boolean);
  const inBrackets = facts.length > 0 ? ` (${facts.join(', ')})` : '';
  const heading = `${endingOf(step)}: ${title}${inBrackets}`;
  const details = failed && reason ? [reason] : [];
  // A step that took a branch prints no output. For a for-each that would be the list, whose items are printed next.
  if (output && branch === undefined) details.push(output);
  return [heading, ...details.map(quoted)];
}

function hookLine({ status, name, error }: HookExecution): string {
  const heading = `${status}: the hook ${name}`;
  if (!error) return heading;
  // The error's first line follows the heading, so it needs no prefix.
  return `${heading}. ${withLaterLinesQuoted(error)}`;
}

/**
 * Returns a function that gives the lines for what has ended since its last call. Its first call gives none, since a
 * resumed run has earlier steps.
 */
export function progressReader(): (record: RunRecord) => string[] {
  const shownHooks = new Set<number>();
  let lastStepNumber = 0;
  let hasBeenCalled = false;
  return (record) => {
    const isFirstCall = !hasBeenCalled;
    hasBeenCalled = true;
    const steps = record.steps.filter((step) => isAfterStart(step) && isNumberedAbove(step, lastStepNumber));
    const hooks = record.hooks.filter((hook) => isFinished(hook) && !shownHooks.has(hook.number));
    lastStepNumber = lastEntryNumber(record);
    for (const { number } of hooks) shownHooks.add(number);
    return isFirstCall ? [] : [...steps.flatMap(stepLines), ...hooks.map(hookLine)];
  };
}

/**
 * The lines to print for an entry of the agent's conversation. The text of sub-agents and the results of calls are not
 * printed. Each line has a prefix, so that a CI system does not take the agent's text for one of its own commands.
 */
export function entryLines(entry: LaunchEntry): string[] {
  if (entry.type === 'text' && !entry.inSubAgent) return [entry.text.trim().replace(/^/gm, '> ')];
  // A report is a call to `runsheet step`. It is left out, since the step that it ends gets a progress line of its own.
  if (entry.type === 'call' && !entry.isReport) return [`call: ${entry.tool} ${entry.summary}`];
  if (entry.type === 'user') return [entry.text.replace(/^/gm, 'answer: ')];
  if (entry.type === 'notice') return [entry.text.replace(/^/gm, 'note: ')];
  return [];
}

/** One step's last outcome, total time and title, from all the visits to it. */
function summaryRow(visits: StepReport[]): string {
  const times = visits.flatMap(({ durationMs }) => durationMs ?? []);
  const total = times.length > 0 ? durationInWords(times.reduce((sum, time) => sum + time)) : '';
  const failures = visits.filter(({ failed }) => failed).length;
  const counts = visits.length > 1 ? ` (${visits.length} times, ${failures} failed)` : '';
  // `groupBy` makes no empty group, so there is a last visit.
  const last = visits.at(-1) as StepReport;
  return `  ${endingOf(last).padEnd(7)} ${total.padStart(11)}  ${last.title}${counts}`;
}

/** One row for each step, and then the totals. */
export function summaryLines(record: RunRecord, costUsd: number | undefined): string[] {
  const byStep = [...groupBy(record.steps.filter(isAfterStart), ({ nodeId }) => nodeId).values()];
  const totals = [`Steps: ${byStep.length}.`, `Time: ${lengthOf(record)}.`];
  if (costUsd !== undefined) totals.push(`Cost: ${costInWords(costUsd)}.`);
  const notes = record.unwatched ? [`note: ${record.unwatched}`] : [];
  return ['', 'Summary', ...byStep.map(summaryRow), ...notes, totals.join(' ')];
}

// Prints the totals of past runs as tables.
import type { WorkflowFigures } from '../runs/figures.ts';
import type { RevisionSummary, StepSummary } from '../runs/summary.ts';
import { durationInWords } from '../workflow/run-status.ts';
import { tokensPerRun } from '../workflow/tokens.ts';
import { excerpt } from '../workflow/values.ts';

const MAX_TITLE = 40;
const NO_FIGURE = '-';
const HEADINGS = ['Step', 'Ran', 'Failed', 'Repeated', 'Time', 'Tokens'];

/** The first column is aligned to the left, and the figures to the right. */
function tableLines(rows: string[][]): string[] {
  const widths = HEADINGS.map((_heading, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const padded = (cell: string, column: number): string =>
    column === 0 ? cell.padEnd(widths[column] ?? 0) : cell.padStart(widths[column] ?? 0);
  return rows.map((row) => `    ${row.map(padded).join('  ')}`);
}

function stepCells(step: StepSummary): string[] {
  const { title, ran, failed, repeated, medianMs, coversOthers } = step;
  const time = medianMs === undefined ? NO_FIGURE : durationInWords(medianMs);
  const name = excerpt(title, MAX_TITLE) + (coversOthers ? ' *' : '');
  return [name, String(ran), String(failed), String(repeated), time, tokensPerRun(step) ?? NO_FIGURE];
}

function revisionLines(summary: RevisionSummary): string[] {
  const { revision, runs, completed, failed, models, medianMs, runsWithTokens, cutRuns, steps } = summary;
  const tokens = tokensPerRun(summary);
  const facts = [`${runs} ${runs === 1 ? 'run' : 'runs'} (${completed} completed, ${failed} failed)`];
  if (medianMs !== undefined) facts.push(durationInWords(medianMs));
  if (tokens) facts.push(`${tokens} tokens (known for ${runsWithTokens} of ${runs})`);
  facts.push(...models);
  const heading = revision ? `Revision ${revision}` : 'Unknown revision';
  const lines = [`  ${heading}: ${facts.join(', ')}`];
  if (steps.length > 0) lines.push(...tableLines([HEADINGS, ...steps.map(stepCells)]));
  if (steps.some(({ coversOthers }) => coversOthers)) {
    lines.push('    * Its time and tokens include the steps that were reported with it.');
  }
  if (cutRuns > 0) lines.push('    The earliest steps of very long runs are not counted.');
  return lines;
}

export function summaryText(summaries: WorkflowFigures[]): string {
  const parts = summaries.map(({ workflow: { name, file }, revisions }) => {
    const tables = revisions.map((revision) => revisionLines(revision).join('\n'));
    const heading = file ? `${name}  ${file}` : name;
    return `${heading}\n${tables.join('\n\n')}`;
  });
  return [...parts, 'Time is the median. Tokens are the mean for one run.'].join('\n\n');
}
